; extensions: .go
; comment: // {}
; exported-names: [A-Z].*
; private-names: .*

(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      name: (_)? @self
      type: [
        (type_identifier) @owner
        (generic_type type: (_) @owner)
        (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(method_elem name: (_) @name) @definition.method
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name) @definition.field)))
(const_spec name: (identifier) @name) @definition.constant
(var_spec name: (identifier) @name) @definition.variable
(short_var_declaration
  left: (expression_list . (identifier) @name .)
  right: (expression_list . (func_literal) .)) @definition.function

(field_declaration
  !name
  type: [(type_identifier) @reference.base (qualified_type name: (_) @reference.base)])
(interface_type (type_elem . [(type_identifier) @reference.base (qualified_type name: (_) @reference.base)] .))

(function_declaration body: (_) @body)
(method_declaration body: (_) @body)
(func_literal body: (_) @body)
(type_spec type: [(struct_type) (interface_type)] @members)
[(block) (statement_list)] @block
[(literal_value) (argument_list)] @literal
[(interpreted_string_literal) (raw_string_literal)] @text
(comment) @comment
(import_spec) @import

(call_expression function: [(identifier) @reference.call (selector_expression field: (_) @reference.call)])
(type_identifier) @reference.type
