; extensions: .rs
; comment: // {}
; leads-on: #\[.*\]
; self: self Self
; super: super

(function_item name: (_) @name body: (_) @body) @definition.function
(function_signature_item name: (_) @name) @definition.function
(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.union
(enum_item name: (_) @name) @definition.enum
(trait_item name: (_) @name) @definition.trait
(type_item name: (_) @name) @definition.type
(associated_type name: (_) @name) @definition.type
(mod_item name: (_) @name body: (_)) @definition.namespace
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.variable
(struct_item body: (field_declaration_list (field_declaration name: (_) @name) @definition.field))
(impl_item
  type: [
    (scoped_type_identifier name: (_) @name)
    (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
    (reference_type type: [(type_identifier) @name (generic_type type: (_) @name)])]) @definition.impl
(impl_item
  type: [
    (type_identifier) (primitive_type) (tuple_type) (array_type) (dynamic_type) (pointer_type) (function_type)
    (unit_type) (bounded_type) (never_type)] @name) @definition.impl
(impl_item type: (reference_type type: [(primitive_type) (array_type) (dynamic_type)] @name)) @definition.impl

(impl_item
  trait: [
    (type_identifier) @reference.base
    (scoped_type_identifier name: (_) @reference.base)
    (generic_type type: (type_identifier) @reference.base)])
(trait_item bounds: (trait_bounds (type_identifier) @reference.base))

[(declaration_list) (field_declaration_list) (enum_variant_list)] @members
(closure_expression body: (block) @body)
(macro_rule right: (_) @body)
[(block) (match_block)] @block
[(array_expression) (field_initializer_list) (arguments)] @literal
[(string_literal) (raw_string_literal)] @text
[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
(visibility_modifier) @export
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
[(use_declaration (visibility_modifier)) (mod_item !body)] @keep

(call_expression
  function: [
    (identifier) @reference.call
    (field_expression field: (_) @reference.call)
    (scoped_identifier name: (_) @reference.call)])
(generic_function
  function: [
    (identifier) @reference.call
    (field_expression field: (_) @reference.call)
    (scoped_identifier name: (_) @reference.call)])
(macro_invocation macro: (identifier) @reference.call)
(type_identifier) @reference.type
