; extensions: .yaml .yml
; grammar: tree_sitter_yaml.language
; comment: # {}
; ignore-on-error: \{\{.*?\}\}|\{%.*?%\}

(block_mapping_pair key: (_) @name) @definition.key
(document (flow_node (flow_mapping (flow_pair key: (_) @name) @definition.key)))
; An alias that is shown needs its anchor.
(anchor (anchor_name) @name) @definition.anchor

; Keys under more than three others, and in the middle items of a list, are not part of the shape.
(block_mapping_pair (_ (block_mapping
  (block_mapping_pair (_ (block_mapping
    (block_mapping_pair (_ (block_mapping
      (block_mapping_pair (_ (block_mapping) @body)))))))))))
(block_sequence (block_sequence_item) . (block_sequence_item) @value . (block_sequence_item))
[(block_sequence) (flow_sequence)] @literal
(block_scalar) @text
(comment) @comment
