# An invented product, for trying a roundtable.
material: >
  Larderly, an invented product, is a camera for your fridge. It warns you before food spoils and
  writes your shopping list. It costs $79, plus $4 a month. Its maker says that it saves $20 of
  food a month. The pictures are stored online and shared with grocers.
questions:
  - text: Would you buy Larderly?
    kind: motion
  - text: Which change to Larderly would matter most to you?
    options: [No monthly fee, Pictures stay private, A free trial]
