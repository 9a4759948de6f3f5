; extensions: .java
; comment: // {}
; self: this
; super: super

(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(method_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.method
(compact_constructor_declaration name: (_) @name body: (_) @body) @definition.method
(annotation_type_element_declaration name: (_) @name) @definition.method
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @definition.constant
(enum_constant name: (_) @name) @definition.constant

(superclass [(type_identifier) @reference.base (generic_type . (type_identifier) @reference.base)])
(superclass (scoped_type_identifier (type_identifier) @reference.base .))
(type_list [(type_identifier) @reference.base (generic_type . (type_identifier) @reference.base)])

(method_declaration body: (_) @body)
(constructor_body) @body
(static_initializer (block) @body)
(class_body (block) @body)
(lambda_expression body: (block) @body)
[(class_body) (interface_body) (enum_body) (annotation_type_body)] @members
[(block) (switch_block)] @block
[(array_initializer) (argument_list)] @literal
(string_literal) @text
(annotation) @keep
[(line_comment) (block_comment)] @comment
(import_declaration) @import
"public" @export
"private" @private

(method_invocation name: (_) @reference.call)
(method_reference (identifier) @reference.call .)
(type_identifier) @reference.type
