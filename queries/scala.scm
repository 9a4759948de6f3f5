; extensions: .scala .sc .sbt
; shebangs: scala amm scala-cli
; grammar: tree_sitter_scala.language
; comment: // {}
; body-marker: ???; // ... {}
; constant-names: [A-Z]\w*
; filler: 0
; self: this
; super: super

(function_definition name: (_) @name) @definition.function
(function_declaration name: (_) @name) @definition.function
(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.object
(package_object name: (_) @name) @definition.namespace
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
(type_definition name: (_) @name) @definition.type
(given_definition name: (_) @name) @definition.variable
(val_definition pattern: (identifier) @name) @definition.variable
(var_definition pattern: (identifier) @name) @definition.variable
(val_declaration name: (_) @name) @definition.variable
(var_declaration name: (_) @name) @definition.variable
((call_expression
  function: (call_expression function: (identifier) @_test arguments: (arguments . (string) @name))) @definition.test
  (#any-of? @_test "test" "it" "describe" "property" "suite"))
((infix_expression left: (string) @name operator: (_) @_test) @definition.test
  (#any-of? @_test "in" "should" "when" "must" ">>" "-"))

(extends_clause type: [(type_identifier) @reference.base (generic_type type: (type_identifier) @reference.base)])

(function_definition body: [(block) (indented_block)] @body)
(function_definition body: (_) @value)
(call_expression arguments: (block) @body)
(infix_expression right: (block) @body)
(block (lambda_expression) @body)
[(template_body) (enum_body) (with_template_body)] @members
[(block) (indented_block)] @block
; Cases and enumerators are not statements, so `???` cannot stand for them.
[(arguments) (case_block) (enumerators)] @literal
[(string) (interpolated_string)] @text
(annotation) @keep
[(comment) (block_comment)] @comment
(indented_block [(comment) (block_comment)] @comment.trailing)
(indented_cases [(comment) (block_comment)] @comment.trailing)
(import_declaration) @import
(export_declaration) @import @keep
((access_modifier) @private (#match? @private "^private"))

(call_expression function: [(identifier) @reference.call (field_expression field: (_) @reference.call)])
(type_identifier) @reference.type
