; extensions: .cs .csx
; grammar: tree_sitter_c_sharp.language
; comment: // {}
; self: this
; super: base
; ignore-on-error: ^[ \t]*#[ \t]*(?:if|elif|else|endif|region|endregion|pragma|nullable)\b.*
; leads-on: \[.*\]
; unindented: #.*

(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(namespace_declaration name: (_) @name) @definition.namespace
(method_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.method
(destructor_declaration "~" @name name: (_) @name) @definition.method
(operator_declaration "operator" @name operator: _ @name) @definition.method
(conversion_operator_declaration "operator" @name type: (_) @name) @definition.method
(indexer_declaration "this" @name) @definition.method
(local_function_statement name: (_) @name) @definition.function
(property_declaration name: (_) @name) @definition.property
(event_declaration name: (_) @name) @definition.property
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.field
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.field

(base_list [
  (identifier) @reference.base
  (generic_name (identifier) @reference.base)
  (qualified_name name: (identifier) @reference.base)])

(method_declaration body: (block) @body)
(constructor_declaration body: (block) @body)
(destructor_declaration body: (block) @body)
(operator_declaration body: (block) @body)
(conversion_operator_declaration body: (block) @body)
(local_function_statement body: (block) @body)
(accessor_declaration body: (block) @body)
(_ "=>" body: (block) @body)
(anonymous_method_expression (block) @body)
(arrow_expression_clause) @value
[(declaration_list) (enum_member_declaration_list)] @members
[(block) (switch_body)] @block
[(initializer_expression) (argument_list) (switch_expression)] @literal
[(string_literal) (verbatim_string_literal) (raw_string_literal)] @text
(attribute_list) @keep
[(comment) (documentation_comment)] @comment
(using_directive) @import
((modifier) @export (#eq? @export "public"))
((modifier) @private (#eq? @private "private"))

function: [
  (identifier) @reference.call
  (generic_name (identifier) @reference.call)
  (_ name: [(identifier) @reference.call (generic_name (identifier) @reference.call)])]
type: [(identifier) @reference.type (generic_name (identifier) @reference.type)]
(method_declaration returns: (identifier) @reference.type)
(type_argument_list (identifier) @reference.type)
