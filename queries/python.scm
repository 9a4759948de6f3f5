; extensions: .py .pyi .pyw
; filenames: SConstruct SConscript
; shebangs: python pypy uv
; comment: # {}
; body-marker: ...  # {}
; constructors: __init__|__post_init__
; private-names: _(?!_.*__$).*
; constant-names: _*[A-Z][A-Z0-9_]*
; filler: 0
; self: self cls
; super: super

(function_definition name: (_) @name body: (_) @body) @definition.function
(class_definition name: (_) @name body: (_) @members) @definition.class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @definition.variable
((assignment left: (_ object: (identifier) @_self attribute: (_) @name)) @definition.attribute
  (#eq? @_self "self"))

(class_definition
  superclasses: (argument_list [
    (identifier) @reference.base
    (_ attribute: (_) @reference.base)
    (subscript value: [(identifier) @reference.base (_ attribute: (_) @reference.base)])]))

(decorator) @attribute
(comment) @comment
; Any import may be a re-export.
[(import_statement) (import_from_statement) (future_import_statement)] @import @keep
(module . (comment)* . (string) @doc)
(block . (string) @doc)

(block) @block
[(list) (dictionary) (set) (tuple) (argument_list)] @literal
(string) @text
; The cases of a match are not statements, so `...` cannot stand for them.
(match_statement body: (_) @literal)

([(assignment left: (identifier) @_all right: (_ (string) @export.name) @keep)
  (augmented_assignment left: (identifier) @_all right: (_ (string) @export.name) @keep)]
  (#eq? @_all "__all__"))
((class_definition body: (_ (assignment left: (identifier) @_slots right: (_) @keep))) (#eq? @_slots "__slots__"))

function: [(identifier) @reference.call (_ attribute: (_) @reference.call)]
(decorator [(identifier) @reference.call (_ attribute: (_) @reference.call)])
(type [(identifier) @reference.type (_ attribute: (_) @reference.type)])
(generic_type (identifier) @reference.type)
