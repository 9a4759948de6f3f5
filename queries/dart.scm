; extensions: .dart
; shebangs: dart
; comment: // {}
; private-names: _.*
; self: this
; super: super

; The grammar puts a function's body beside its signature, so a definition is both nodes.
((method_signature [
  (function_signature name: (_) @name)
  (setter_signature name: (_) @name)
  (operator_signature "operator" @name . (_)? @name)
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @definition.method
  . (function_body) @definition.method)
((method_signature (getter_signature name: (_) @name)) @definition.property . (function_body) @definition.property)
([(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @definition.function
  . (function_body) @definition.function)
(declaration [
  (operator_signature "operator" @name . (_)? @name)
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @definition.method
(getter_signature name: (_) @name) @definition.property
[(function_signature name: (_) @name) (setter_signature name: (_) @name)] @definition.function
(class_definition name: (_) @name) @definition.class
(mixin_application_class . (identifier) @name) @definition.class
(mixin_declaration (identifier) @name) @definition.mixin
(enum_declaration name: (_) @name) @definition.enum
(extension_declaration name: (_) @name) @definition.extension
(extension_declaration !name class: (type_identifier) @name) @definition.extension
(extension_type_declaration name: (_) @name) @definition.type
(type_alias (type_identifier) @name . [(formal_parameter_list) (type_parameters)]) @definition.type
(type_alias "typedef" . (type_identifier) @name "=") @definition.type
(static_final_declaration . (identifier) @name) @definition.constant
(initialized_identifier . (identifier) @name) @definition.variable
(((identifier) @_test @definition.test
  . (selector (argument_part (arguments . (argument (string_literal) @name)))) @definition.test)
  (#any-of? @_test "test" "group" "testWidgets"))

(superclass (type_identifier) @reference.base)
(mixins (type_identifier) @reference.base)
(interfaces (type_identifier) @reference.base)

(function_body (block) @body)
(function_expression_body (block) @body)
(function_body "=>") @value
[(class_body) (extension_body) (enum_body)] @members
(block) @block
[(arguments) (list_literal) (set_or_map_literal)] @literal
(string_literal) @text
(annotation) @attribute
[(comment) (documentation_comment)] @comment
(library_import) @import
[(library_export) (part_directive)] @import @keep

((identifier) @reference.call . (selector (argument_part)))
((selector (_ (identifier) @reference.call)) . (selector (argument_part)))
(type_identifier) @reference.type
