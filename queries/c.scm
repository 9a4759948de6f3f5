; extensions: .c .h
; comment: /* {} */
; ignore: (?:class|struct|union)((?: (?:\w+\([^()\n]*\)|[A-Z][A-Z0-9_]+)){1,4}) (?!final\b)\w+(?: final)?\s*(?:\{|:[^:])
; ignore: \n(?=[A-Z_])(?:[A-Z0-9_]{0,80}_(?:BEGIN|END)(?:_[A-Z0-9_]++)?|(?:BEGIN|END)_[A-Z0-9_]+)$
; ignore: \n[ \t]*+((?:[A-Z]++_[A-Z0-9_]++ ){1,3})(?=(?:explicit|template|virtual)\b|(?!and |or )(?:const )?+[A-Za-z][\w:<>]*+[ *&]++\w)
; ignore: [*&] ?+([A-Za-z]*+_\w++) (?=[A-Z_]*+[a-z])
; ignore: \)(?: const| noexcept)*+\s++([A-Z]++_[A-Z0-9_]++)(?= ?\{)
; ignore-on-error: \n[ \t]*+#[ \t]*(?:if|ifdef|ifndef|elif|else|endif)\b(?:.*\\\n)*.*
; ignore-on-error: \n[ \t]*+#[ \t]*define \w+(?:\([^()]*\))?((?:.*\\\n)+)
; ignore-on-error: \n[ \t]*+(?:static |inline |extern )*+([A-Z][A-Z0-9_]{2,}) (?=\w[\w:<> ]{0,80}[ *&\n]+[\w:]+\()
; ignore-on-error: \n[ \t]*+[A-Z]++_[A-Z0-9_]++(?:$|(?= operator\b))
; ignore-on-error: \n(?![ \t]*+return\b)[^=\n]{1,200}\)(?: const)?\s+([A-Z]+_[A-Z0-9_]+\([^()]*\))(?=\s*[;{])
; ignore-on-error: \(([A-Z]+) ?\* ?\w+\)\s*\(
; ignore-on-error: [A-Z][A-Z_]{0,40}_BY\((?:[^()]|\(\))*+\)(?= ?[;={])
; harmless-error: (?:[^\n{}()"']|\([^\n{}()"']*+\))*+
; leads-on: [\w \t*&:<>,]*[\w*&>]|template\s*<.*>
; unindented: #.*|\w+(?: \w+)?:(?:\s.*)?

; The grammar is not shown conditions, the insides of macros, or macros used as attributes.

; Declarators are told by their fields and not their type, and name their parent apart: both are far quicker to compile.
([declarator: [
  (_ declarator: [(identifier) @name (_ . "(" . (identifier) @name . ")")] parameters: (_))
  (_ declarator: [
    (_ declarator: (identifier) @name parameters: (_))
    (_ declarator: (_ declarator: (identifier) @name parameters: (_)))])]] @definition.function
  (#set! parent "function_definition declaration"))
([declarator: (_ !declarator . "(" (identifier) @name)] @definition.function (#set! parent "function_definition"))
([type: (_ "struct" body: (_))] declarator: (type_identifier) @name @definition.struct (#set! parent "type_definition"))
([type: (_ "enum" body: (_))] declarator: (type_identifier) @name @definition.enum (#set! parent "type_definition"))
([declarator: [
  (type_identifier) @name
  (primitive_type) @name
  (_ declarator: [
    (type_identifier) @name
    (_ . "(" [(type_identifier) @name (_ "*" declarator: (_) @name)])
    (_ declarator: (_ . "(" (_ "*" declarator: (_) @name)) parameters: (_))])]] @definition.type
  (#set! parent "type_definition"))
(struct_specifier [(_ name: (_)) (type_identifier)] @name (_ . "{")) @definition.struct
(union_specifier [(_ name: (_)) (type_identifier)] @name (_ . "{")) @definition.union
(enum_specifier name: (_) @name body: (_)) @definition.enum
(field_declaration
  declarator: [
    (_ declarator: (field_identifier) @name !parameters)
    (field_identifier) @name
    (_ . ["&" "&&"] (field_identifier) @name)
    (_ declarator: (_ . "(" (_ "*" declarator: (_) @name)) parameters: (_))]) @definition.field
(declaration
  declarator: [
    (_ declarator: (identifier) @name !parameters)
    (identifier) @name
    (_ declarator: (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)]) value: (_))]) @definition.variable
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.constant

; With no parameter list, or with `;` after it, this is a type or namespace that a macro hides from the grammar.
([type: (_)] declarator: (identifier) . body: (_) @members)
((_ . [type: (type_identifier) @_macro declarator: (_ declarator: (identifier) @_macro)] body: (_) @members)
  .
  (expression_statement . ";")
  (#match? @_macro "^[A-Z_]+$"))
([declarator: (_)] body: (_) @body)
[(field_declaration_list) (enumerator_list)] @members
(compound_statement) @block
(initializer_list) @literal
(string_literal) @text
(comment) @comment
(preproc_include) @import @keep
((storage_class_specifier) @private (#eq? @private "static"))

function: [(identifier) @reference.call (_ field: (_) @reference.call)]
(type_identifier) @reference.type
