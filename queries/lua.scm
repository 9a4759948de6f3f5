; extensions: .lua .rockspec
; shebangs: lua luajit
; comment: -- {}
; private-names: _(?!_).*
; constant-names: _*[A-Z][A-Z0-9_]+
; self: self

(function_declaration
  name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (method_index_expression table: (_) @owner method: (_) @name)]) @definition.function
(assignment_statement
  (variable_list . [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (bracket_index_expression table: (_) @owner field: (_) @name)])
  (expression_list . (function_definition))) @definition.function
(field name: (_) @name value: (function_definition)) @definition.function
(assignment_statement
  (variable_list [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)])) @definition.variable
((function_call name: (identifier) @_test arguments: (arguments . (string) @name (function_definition))) @definition.test
  (#any-of? @_test "describe" "it" "context" "test"))

(function_declaration body: (_) @body)
(function_definition body: (_) @body)
(block) @block
(table_constructor) @literal
(string) @text
(comment) @comment
((variable_declaration (assignment_statement (expression_list . (function_call name: (identifier) @_require)))) @import
  (#eq? @_require "require"))

(function_call
  name: [
    (identifier) @reference.call
    (dot_index_expression field: (_) @reference.call)
    (method_index_expression method: (_) @reference.call)])
