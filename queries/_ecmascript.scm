; comment: // {}
; constructors: constructor|[A-Z]\w*
; private-names: [_#].*
; constant-names: _*[A-Z][A-Z0-9_]*
; self: this
; super: super

; Shared by JavaScript, TypeScript and TSX. Where two patterns capture one name, the earlier wins.
; Many nodes are told by their fields and not their type, which is far quicker to compile.

(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(method_definition name: (_) @name) @definition.method

(variable_declarator name: (identifier) @name value: (class)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.function
(pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @definition.method
(pair key: (_) @name value: (_ consequence: [(arrow_function) (function_expression)])) @definition.method

([left: (_ object: (_ object: (identifier) @owner property: (_) @_prototype) property: (_) @name)] @definition.method
  . "=" right: [(arrow_function) (function_expression) (generator_function)] @definition.method
  (#eq? @_prototype "prototype"))
(assignment_expression left: (_ object: (this) property: (_) @name)) @definition.attribute
(assignment_expression
  left: [(identifier) @name (_ property: (_) @name) (_ index: (_) @name)]
  right: [(arrow_function) (function_expression) (generator_function)]) @definition.function
([left: (_ property: (_) @name)] @definition.class . "=" right: (class) @definition.class)
((assignment_expression left: (_ object: (_) @_exports property: (_) @name)) @definition.variable
  (#any-of? @_exports "exports" "module.exports"))
([left: (_ object: (identifier) @_exports @export)] . "=" (#any-of? @_exports "exports" "module"))

([left: (_ property: (_) @name)] @definition.function
  . "=" right: (_ "=" right: [(function_expression) (assignment_expression)]) @definition.function)
(variable_declarator
  name: (identifier) @name
  value: (_
    function: (_ object: [(function_expression) (parenthesized_expression (function_expression))]))) @definition.function

; A component or function inside a wrapper, such as memo(() => …).
((variable_declarator
  name: (identifier) @name
  value: (_
    function: (_) @_wrapper
    arguments: (arguments . [(arrow_function) (function_expression)]))) @definition.function
  (#match? @_wrapper "^(React\\.)?(memo|forwardRef|useCallback)$"))
(variable_declarator name: (identifier) @name) @definition.variable

; Function and class expressions that only have a name of their own, or none.
(function_expression name: (_) @name) @definition.function
(generator_function name: (_) @name) @definition.function
(class name: (_) @name) @definition.class
((export_statement value: [(arrow_function) (function_expression) (generator_function)] @definition.function)
  (#set! name "default"))
((export_statement value: (class) @definition.class) (#set! name "default"))

([function: (_ !object !function) @_test
  function: (_ object: (identifier) @_test)
  function: (_ function: (_ object: (identifier) @_test))] @definition.test
  arguments: (_ . [(string) (template_string)] @name [(arrow_function) (function_expression)]) @definition.test
  (#any-of? @_test "describe" "it" "test" "suite" "context" "bench"))

([parameters: (_)] body: (statement_block) @body)
([parameters: (_) parameter: (_)] "=>" body: [(statement_block) @body @value (_) @value])
(class_static_block body: (_) @body)
(class_body) @members
[(statement_block) (switch_body)] @block
[(array) (object) (arguments)] @literal
[(string) (template_string)] @text

(comment) @comment
(decorator) @attribute
(import_statement) @import
(export_statement source: (_)) @import @keep
((variable_declarator value: (_ function: (identifier) @_require)) @import (#eq? @_require "require"))
(export_statement "export" @export)
(export_specifier name: (_) @export.name)
(export_statement value: (identifier) @export.name)
(export_statement value: (object . (shorthand_property_identifier)) @members)
([left: (_) @_exports] . "=" right: (object) @members (#eq? @_exports "module.exports"))
([left: (_) @_exports] . "=" right: [(identifier) @export.name (object (shorthand_property_identifier) @export.name)]
  (#eq? @_exports "module.exports"))

function: [(identifier) @reference.call (_ property: (_) @reference.call)]
constructor: [(identifier) @reference.call (_ property: (_) @reference.call)]
