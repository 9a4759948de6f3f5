; extensions: .kt .kts
; shebangs: kotlin
; comment: // {}
; constant-names: [A-Z][A-Z0-9_]+
; self: this
; super: super
; ignore: ^@[\w.]+(\((?:[^()]|\([^()]*\))*+\))
; ignore: \s: .{1,200}?( by [\w.]+) \{$
; ignore: \bclass \w+(?:<.{1,200}>)?(\n(?:[ \t]+@.*\n)*[ \t]+(?:\w+ )?constructor\((?:[^()]|\([^()]*\))*+\))

; The grammar takes some annotations for calls, the members after `by x` for a lambda, and cannot parse a primary
; constructor on a line of its own, so it is not shown those.

(function_declaration
  receiver: (receiver_type (user_type (type_identifier) @owner))
  (simple_identifier) @name) @definition.function
(function_declaration (simple_identifier) @name) @definition.function
(secondary_constructor "constructor" @name) @definition.method
(anonymous_initializer "init" @name) @definition.method
(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration "enum" (type_identifier) @name) @definition.enum
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.class
(companion_object (type_identifier) @name) @definition.class
; After several annotations, the grammar may still take `open class Name { … }` for a call.
((infix_expression
  (simple_identifier) @_keyword
  (call_expression
    (simple_identifier) @name
    (call_suffix (annotated_lambda (lambda_literal (statements) @members))))) @definition.class
  (#any-of? @_keyword "class" "object" "interface"))
(type_alias (type_identifier) @name) @definition.type
(property_declaration (variable_declaration (simple_identifier) @name)) @definition.variable
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @definition.field

(delegation_specifier [
  (user_type (type_identifier) @reference.base)
  (constructor_invocation (user_type (type_identifier) @reference.base))])

(function_body "{") @body
(function_body "=") @value
(secondary_constructor (statements) @body)
(anonymous_initializer (statements) @body)
(lambda_literal (statements) @body)
[(class_body) (enum_class_body)] @members
(statements) @block
[(value_arguments) (when_expression)] @literal
(string_literal) @text
(annotation) @keep
[(line_comment) (multiline_comment)] @comment
(import_header) @import
((visibility_modifier) @private (#eq? @private "private"))

(call_expression [
  (simple_identifier) @reference.call
  (navigation_expression (navigation_suffix (simple_identifier) @reference.call))])
(type_identifier) @reference.type
