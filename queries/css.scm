; extensions: .css .pcss .postcss
; comment: /* {} */
; ignore: \burl\(([^"')\n][^)\n]*)\)

(rule_set (selectors) @name) @definition.rule
(keyframes_statement (keyframes_name) @name) @definition.keyframes
(media_statement . (_) @name (block) @members) @definition.section
((declaration (property_name) @name) @definition.variable (#match? @name "^--"))

; Custom properties at the root are a stylesheet's constants.
((rule_set (selectors) @_root (block) @members) (#match? @_root "^:(root|host)"))
[(block) (keyframe_block_list)] @body
(comment) @comment
(import_statement) @import @keep
