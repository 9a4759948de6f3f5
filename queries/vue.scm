; extensions: .vue
; inherits: _component

(template_element) @literal
