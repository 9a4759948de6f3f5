; extensions: .php .phtml
; shebangs: php
; grammar: tree_sitter_php.language_php
; comment: // {}
; constructors: __construct
; self: this self static
; super: parent
; leads-on: #\[.*\]
; prologue: <\?php

(function_definition name: (_) @name body: (_) @body) @definition.function
(method_declaration name: (_) @name) @definition.method
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(const_declaration (const_element . (name) @name)) @definition.constant
(property_declaration (property_element name: (_) @name)) @definition.field
(property_promotion_parameter name: (_) @name) @definition.attribute
(assignment_expression left: (variable_name) @name right: (anonymous_function)) @definition.function

(base_clause [(name) @reference.base (qualified_name (name) @reference.base)])
(class_interface_clause [(name) @reference.base (qualified_name (name) @reference.base)])
(use_declaration [(name) @reference.base (qualified_name (name) @reference.base)])

(method_declaration body: (_) @body)
(anonymous_function body: (_) @body)
(property_hook body: (compound_statement) @body)
[(declaration_list) (enum_declaration_list)] @members
(namespace_definition body: (_) @members)
[(compound_statement) (switch_block)] @block
[(array_creation_expression) (arguments)] @literal
[(string) (encapsed_string) (heredoc) (nowdoc)] @text
(attribute_list) @keep
(comment) @comment
(namespace_use_declaration) @import
((visibility_modifier) @private (#eq? @private "private"))
((visibility_modifier) @export (#eq? @export "public"))

(function_call_expression function: [(name) @reference.call (qualified_name (name) @reference.call)])
(member_call_expression name: (name) @reference.call)
(nullsafe_member_call_expression name: (name) @reference.call)
(scoped_call_expression name: (name) @reference.call)
(object_creation_expression [(name) @reference.call (qualified_name (name) @reference.call)])
(named_type [(name) @reference.type (qualified_name (name) @reference.type)])
