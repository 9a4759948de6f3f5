; extensions: .ts .mts .cts
; shebangs: deno ts-node tsx
; inherits: _ecmascript

(function_signature name: (_) @name) @definition.function
(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name body: (_) @members) @definition.interface
(enum_declaration name: (_) @name body: (_) @keep) @definition.enum
(type_alias_declaration name: (_) @name) @definition.type
(internal_module name: (_) @name body: (_) @members) @definition.namespace
(module name: (_) @name body: (_) @members) @definition.namespace
(ambient_declaration (statement_block) @members)
(abstract_method_signature name: (_) @name) @definition.method
(method_signature name: (_) @name) @definition.method
(interface_body (property_signature name: (_) @name) @definition.field)
(class_body (_ name: (_) @name value: [(arrow_function) (function_expression)]) @definition.method)
(public_field_definition name: (_) @name) @definition.field
((accessibility_modifier) @private (#eq? @private "private"))

(extends_clause value: [(identifier) @reference.base (_ property: (_) @reference.base)])
(implements_clause [(type_identifier) @reference.base (generic_type name: (type_identifier) @reference.base)])
(extends_type_clause type: [(type_identifier) @reference.base (generic_type name: (type_identifier) @reference.base)])

(type_identifier) @reference.type
