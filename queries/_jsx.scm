; Markup that is a whole function's body. Inside it, a marker is text.

(arrow_function body: [(jsx_element) @literal (parenthesized_expression (jsx_element) @literal)])

((jsx_opening_element name: (identifier) @reference.call) (#match? @reference.call "^[A-Z]"))
((jsx_self_closing_element name: (identifier) @reference.call) (#match? @reference.call "^[A-Z]"))
