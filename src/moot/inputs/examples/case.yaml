# An invented case: no party or event in it is real. It is short, so that the embedded model can
# read it.
title: Orlen v. Fernhollow Market (an invented case)
facts: >
  Orlen slipped on spilled oil in Fernhollow Market and broke a wrist. Medical bills and lost pay
  came to $42,000.
arguments:
  Orlen: The store skipped its floor check and left the oil there with no warning sign.
  Fernhollow: The spill was minutes old, no store could have found it, and Orlen was not looking.
exhibits:
  - name: Floor log
    text: Checks are due every 30 minutes. The last was 50 minutes before the fall.
  - name: Camera
    text: A shopper drops the bottle 9 minutes before the fall. Orlen walks in reading a phone.
instructions: A store is negligent if reasonable care would have found and removed the danger.
burden: Orlen must show that this is more likely than not.
jurors: 6
rule: 5 of 6
sides: negligent
form:
  - id: negligent
    text: Was Fernhollow Market negligent?
    options: [yes, no]
  - id: fault
    text: What percentage of the fault lies with each party?
    parties: [Fernhollow, Orlen]
    only_if: {negligent: yes}
  - id: damages
    text: What are Orlen's total damages, in dollars?
    kind: amount
    only_if: {negligent: yes}
