; extensions: .zig
; grammar: tree_sitter_zig.language
; comment: // {}
; self: self

(function_declaration name: (_) @name) @definition.function
(test_declaration [(string) (identifier)] @name) @definition.test
(variable_declaration "const" . (identifier) @name [(struct_declaration) (opaque_declaration)]) @definition.struct
(variable_declaration "const" . (identifier) @name [(enum_declaration) (error_set_declaration)]) @definition.enum
(variable_declaration "const" . (identifier) @name (union_declaration)) @definition.union
(variable_declaration "const" . (identifier) @name) @definition.constant
(variable_declaration "var" . (identifier) @name) @definition.variable
(container_field name: (_) @name) @definition.field

(function_declaration body: (_) @body)
(test_declaration (block) @body)
[(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration)] @members
(block) @block
(initializer_list) @literal
(multiline_string) @text
(comment) @comment
((variable_declaration (builtin_function (builtin_identifier) @_import)) @import @keep (#eq? @_import "@import"))
"pub" @export

(call_expression function: [(identifier) @reference.call (field_expression member: (_) @reference.call)])
(parameter type: [(identifier) @reference.type (_ (identifier) @reference.type)])
(container_field type: (identifier) @reference.type)
(struct_initializer (identifier) @reference.type)
