# A comment
en:
  title: &title WELCOME HOME   # trailing comment
  again: *title
  single: 'IT''S READY'
  double: "COSTS %{price} A MONTH"
  wrapped: A PLAIN VALUE ON TWO LINES
  flags: [FIRST CHOICE, yes, 12, {label: SECOND CHOICE}]
  password: '[REDACTED-12345678] IS THE WORD'
  run: cargo test --all
  body: |
    FIRST PARAGRAPH, 价格 4750,
      WITH AN INDENTED LINE.

    SECOND PARAGRAPH.
  folded: >-
    FOLDED TEXT
    GOES ON.
---
- ANOTHER DOCUMENT
