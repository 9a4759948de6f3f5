; extensions: .graphql .graphqls .gql
; comment: # {}
; body-marker: __typename # ... {}

[(object_type_definition (name) @name) (input_object_type_definition (name) @name)] @definition.type
(scalar_type_definition (name) @name) @definition.type
(interface_type_definition (name) @name) @definition.interface
(union_type_definition (name) @name) @definition.union
(enum_type_definition (name) @name) @definition.enum
(type_extension (_ (name) @name)) @definition.extension
(directive_definition (name) @name) @definition.directive
(field_definition (name) @name) @definition.field
(input_fields_definition (input_value_definition (name) @name) @definition.field)
(operation_definition (name) @name) @definition.function
(fragment_definition (fragment_name) @name) @definition.fragment

(implements_interfaces (named_type) @reference.base)

(selection_set) @body
[(comment) (description)] @comment

(named_type) @reference.type
(fragment_spread (fragment_name) @reference.call)
(field (name) @reference.call)
