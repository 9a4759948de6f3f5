; extensions: .swift
; shebangs: swift
; grammar: tree_sitter_swift.language
; comment: // {}
; self: self Self
; super: super
; ignore-on-error: ^[ \t]*#(?:if|elseif|else|endif)\b.*
; unindented: #.*

(function_declaration "func" . _ @name) @definition.function
(protocol_function_declaration "func" . _ @name) @definition.function
(init_declaration "init" @name) @definition.method
(deinit_declaration "deinit" @name) @definition.method
(subscript_declaration "subscript" @name) @definition.method
(_ declaration_kind: ["class" "actor"] . (type_identifier) @name) @definition.class
(_ declaration_kind: "struct" . (type_identifier) @name) @definition.struct
(_ declaration_kind: "enum" . (type_identifier) @name) @definition.enum
(_ declaration_kind: "protocol" . (type_identifier) @name) @definition.interface
(_ declaration_kind: "extension" . (_) @name) @definition.extension
(typealias_declaration "typealias" . (_) @name) @definition.type
(associatedtype_declaration "associatedtype" . (_) @name) @definition.type
(_ name: (pattern bound_identifier: (_) @name) computed_value: (_)) @definition.property
(_ name: (pattern bound_identifier: (_) @name)) @definition.variable
inherits_from: (_ (type_identifier) @reference.base)

(function_body) @body
(lambda_literal (statements) @body)
(computed_property (statements) @body)
(computed_getter (statements) @body)
(computed_setter (statements) @body)
(computed_modify (statements) @body)
(willset_clause (statements) @body)
(didset_clause (statements) @body)
[(class_body) (enum_class_body) (protocol_body)] @members
; A case may not be empty.
(switch_entry (statements) @keep)
(statements) @block
[(array_literal) (dictionary_literal) (value_arguments)] @literal
[(line_string_literal) (multi_line_string_literal)] @text
(attribute) @keep
[(comment) (multiline_comment)] @comment
(import_declaration) @import
((visibility_modifier) @private (#any-of? @private "private" "fileprivate"))
((visibility_modifier) @export (#any-of? @export "public" "open"))

(call_expression [
  (simple_identifier) @reference.call
  (_ suffix: (_ suffix: (_) @reference.call))])
(type_identifier) @reference.type
