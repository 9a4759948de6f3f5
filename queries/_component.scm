; comment: /* {} */

; Shared by Vue and Svelte. A script or a style is outlined in its own language, and the markup is folded.

((script_element
  (start_tag (attribute (attribute_name) @_lang (quoted_attribute_value (attribute_value) @language)))
  (raw_text) @embedded)
  (#eq? @_lang "lang"))
((script_element (raw_text) @embedded) (#set! language "javascript"))
((style_element
  (start_tag (attribute (attribute_name) @_lang (quoted_attribute_value (attribute_value) @language)))
  (raw_text) @embedded)
  (#eq? @_lang "lang"))
((style_element (raw_text) @embedded) (#set! language "css"))
(style_element (raw_text) @body)

(element) @literal
(comment) @comment
