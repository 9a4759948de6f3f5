; Between tags, a marker is text.

[(jsx_element) (jsx_self_closing_element)] @literal

((jsx_opening_element name: (identifier) @reference.call) (#match? @reference.call "^[A-Z]"))
((jsx_self_closing_element name: (identifier) @reference.call) (#match? @reference.call "^[A-Z]"))
