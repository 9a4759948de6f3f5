; extensions: .tsx
; inherits: typescript _jsx
; claims: javascript \A[\s\S]{0,2000}?@flow\b
