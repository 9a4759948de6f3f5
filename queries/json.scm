; extensions: .json .jsonc .geojson .webmanifest
; filenames: .babelrc .swcrc
; comment: // {}
; ignore-on-error: ,(?=\s*(?://.*\s*)*[\]}])

(pair key: (_) @name) @definition.key

; Keys under more than three others, and in the middle items of a list, are not part of the shape.
(pair (object (pair (object (pair (object (pair (object) @body)))))))
(array (_) . [(object) (array)] @value . (_))
; A last item without keys folds, and would leave a comma after the first.
((array . [(object) (array)] @value (_) @_last .) (#not-match? @_last "^\\{\\s*\""))
(array) @literal
(string) @text
(comment) @comment
