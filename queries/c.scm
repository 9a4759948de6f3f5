; extensions: .c .h
; comment: /* {} */
; ignore: \b(?:class|struct|union)((?: (?:\w+\([^()\n]*\)|[A-Z][A-Z0-9_]+)){1,4}) (?!final\b)\w+(?: final)?\s*(?:\{|:[^:])
; ignore-on-error: ^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif|else|endif)\b(?:.*\\\n)*.*
; ignore-on-error: ^[ \t]*#[ \t]*define \w+(?:\([^()]*\))?((?:.*\\\n)+)
; ignore-on-error: ^[ \t]*(?:static |inline |extern )*([A-Z][A-Z0-9_]{2,}) (?=\w[\w:<> ]{0,80}[ *&\n]+[\w:]+\()
; ignore-on-error: ^[ \t]*[A-Z]+_[A-Z0-9_]+$
; ignore-on-error: ^[ \t]*([A-Z]+_[A-Z0-9_]+) (?=template\b|class\b|struct\b|operator\b)
; ignore-on-error: ^(?![ \t]*return\b)[^=\n]{1,200}\)(?: const)?\s+([A-Z]+_[A-Z0-9_]+\([^()]*\))(?=\s*[;{])
; ignore-on-error: \(([A-Z]+) ?\* ?\w+\)\s*\(
; leads-on: [\w \t*&:<>,]*[\w*&>]|template\s*<.*>
; unindented: #.*|\w+(?: \w+)?:(?:\s.*)?

; The grammar is not shown conditions, the insides of macros, or macros used as attributes.

(function_definition
  declarator: [
    (parenthesized_declarator (identifier) @name)
    (function_declarator declarator: [(identifier) @name (parenthesized_declarator (identifier) @name)])
    (_ declarator: [
      (function_declarator declarator: (identifier) @name)
      (_ declarator: (function_declarator declarator: (identifier) @name))])]) @definition.function
(declaration
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ declarator: [
      (function_declarator declarator: (identifier) @name)
      (_ declarator: (function_declarator declarator: (identifier) @name))])]) @definition.function
(type_definition type: (struct_specifier body: (_)) declarator: (type_identifier) @name) @definition.struct
(type_definition type: (enum_specifier body: (_)) declarator: (type_identifier) @name) @definition.enum
(type_definition
  declarator: [
    (type_identifier) @name
    (primitive_type) @name
    (_ declarator: [
      (type_identifier) @name
      (parenthesized_declarator [(type_identifier) @name (pointer_declarator declarator: (_) @name)])
      (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))])]) @definition.type
(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.union
(enum_specifier name: (_) @name body: (_)) @definition.enum
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator declarator: (field_identifier) @name)
    (array_declarator declarator: (field_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))]) @definition.field
(declaration
  declarator: [
    (identifier) @name
    (pointer_declarator declarator: (identifier) @name)
    (array_declarator declarator: (identifier) @name)
    (init_declarator declarator: [
      (identifier) @name
      (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])])]) @definition.variable
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.constant

; With no parameter list, or with `;` after it, this is a type or namespace that a macro hides from the grammar.
(function_definition declarator: (identifier) body: (_) @members)
((function_definition
  .
  [(type_identifier) @_macro (_ declarator: (identifier) @_macro)]
  body: (_) @members)
  .
  (expression_statement . ";")
  (#match? @_macro "^[A-Z_]+$"))
(function_definition body: (_) @body)
[(field_declaration_list) (enumerator_list)] @members
(compound_statement) @block
(initializer_list) @literal
(string_literal) @text
(comment) @comment
(preproc_include) @import @keep
((storage_class_specifier) @private (#eq? @private "static"))

(call_expression function: [(identifier) @reference.call (field_expression field: (_) @reference.call)])
(type_identifier) @reference.type
