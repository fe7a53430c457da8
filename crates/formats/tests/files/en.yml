# A comment
en:
  title: &title Welcome home   # trailing comment
  again: *title
  single: 'It''s ready'
  double: "Costs %{price} a month"
  wrapped: A plain value
    on two lines
  flags: [First choice, yes, 12, {label: Second choice}]
  password: [REDACTED-12345678] is the word
  run: cargo test --all
  body: |
    First paragraph, 价格 4750,
      with an indented line.

    Second paragraph.
  folded: >-
    Folded text
    goes on.
---
- Another document
