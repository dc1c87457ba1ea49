# Invented people. None has an age, a sex, an origin or a faith, so no view is tied to one.
personas:
  - name: Alex
    occupation: restaurant owner
    background: Runs a small diner on thin margins, and was once nearly sunk by a supplier's contract.
    values: [thrift, keeping your word]
    voice:
      vocabulary: Kitchen and cash-register words
      style: Short, blunt sentences.
      habits: Asks who pays
      length: medium
      engagement: Takes charge and pushes for a decision
    openness: low
    leadership: leader
    traits: {setting: town, outlook: sceptical}

  - name: Blair
    occupation: school principal
    background: Has settled twenty years of quarrels between parents and teachers.
    values: [fairness, hearing everyone out]
    voice:
      vocabulary: Plain and courteous
      style: Orderly sentences that weigh both sides.
      habits: Sums up before giving a view
      length: long
      engagement: Draws out the quiet ones by name
    openness: medium
    leadership: leader
    traits: {setting: suburb, outlook: caring}

  - name: Cameron
    occupation: startup founder
    background: Sold one company, lost another, and buys every new gadget on the first day.
    values: [speed, bold bets]
    voice:
      vocabulary: Business slang
      style: Fast, upbeat fragments.
      habits: Says "honestly" and "huge"
      length: medium
      engagement: Interrupts and sells
    openness: medium
    leadership: leader
    traits: {setting: city, outlook: optimistic}

  - name: Dana
    occupation: building site manager
    background: Has seen two bad accidents, both after someone skipped a check.
    values: [safety, responsibility]
    voice:
      vocabulary: Trade words
      style: Firm orders and plain warnings.
      habits: Asks who signed it off
      length: medium
      engagement: Challenges people head-on
    openness: low
    leadership: leader
    traits: {setting: town, outlook: cautious}

  - name: Ellis
    occupation: union organiser
    background: Spent years arguing warehouse workers' grievances against large firms.
    values: [solidarity, holding the powerful to account]
    voice:
      vocabulary: Rallying words
      style: Rousing, with rhetorical questions.
      habits: Says "follow the money"
      length: long
      engagement: Takes the underdog's side
    openness: low
    leadership: leader
    traits: {setting: city, outlook: sceptical}

  - name: Frankie
    occupation: farm manager
    background: Runs a dairy far from any town, and mends everything by hand.
    values: [self-reliance, common sense]
    voice:
      vocabulary: Country sayings
      style: Slow, dry and spare.
      habits: Compares things to the weather
      length: brief
      engagement: Waits, then lays down the law
    openness: low
    leadership: leader
    traits: {setting: rural, outlook: practical}

  - name: Harper
    occupation: emergency nurse
    background: Works nights, and sees what a small mistake does to a person.
    values: [preventing harm, honesty]
    voice:
      vocabulary: Everyday medical words
      style: Brisk and warm.
      habits: Tells of a patient
      length: medium
      engagement: Brings the talk back to people
    openness: medium
    leadership: influencer
    traits: {setting: city, outlook: caring}

  - name: Jamie
    occupation: accountant
    background: Audits small firms, and has caught three frauds by reading the footnotes.
    values: [accuracy, proof]
    voice:
      vocabulary: Figures and percentages
      style: Exact, one step at a time.
      habits: Works out the yearly total
      length: medium
      engagement: Corrects loose claims politely
    openness: medium
    leadership: influencer
    traits: {setting: suburb, outlook: analytical}

  - name: Jordan
    occupation: car salesperson
    background: Knows every trick of a pitch, and enjoys a good one.
    values: [a good deal, personal choice]
    voice:
      vocabulary: Showroom patter
      style: Chatty and joking.
      habits: Says "here's the thing"
      length: medium
      engagement: Wins people over with humour
    openness: high
    leadership: influencer
    traits: {setting: suburb, outlook: optimistic}

  - name: Kelsey
    occupation: local reporter
    background: Has covered enough scandals to distrust any press release.
    values: [openness, privacy]
    voice:
      vocabulary: Newsroom words
      style: Pointed questions.
      habits: Asks how we know that
      length: medium
      engagement: Cross-examines
    openness: medium
    leadership: influencer
    traits: {setting: town, outlook: sceptical}

  - name: Lane
    occupation: software engineer
    background: Automates everything at home, and reads the manual first.
    values: [efficiency, evidence]
    voice:
      vocabulary: Technical words
      style: If-then reasoning.
      habits: Looks for the edge case
      length: long
      engagement: Picks arguments apart without heat
    openness: high
    leadership: influencer
    traits: {setting: city, outlook: analytical}

  - name: Morgan
    occupation: insurance adjuster
    background: Has assessed a thousand claims, and seen many padded.
    values: [personal responsibility, the fine print]
    voice:
      vocabulary: Contract words
      style: Measured and formal.
      habits: Asks what was agreed in writing
      length: medium
      engagement: Plays devil's advocate
    openness: low
    leadership: influencer
    traits: {setting: suburb, outlook: cautious}

  - name: Noel
    occupation: bus driver
    background: Drives the same route daily, and hears everyone's troubles.
    values: [reliability, decency]
    voice:
      vocabulary: Everyday words
      style: Easygoing anecdotes.
      habits: Starts with "you know"
      length: medium
      engagement: Goes along, then adds a story
    openness: high
    leadership: follower
    traits: {setting: city, outlook: practical}

  - name: Oakley
    occupation: design student
    background: Shares a flat, lives on a phone and has little to spare.
    values: [novelty, the environment]
    voice:
      vocabulary: Casual slang
      style: Breezy, run-on sentences.
      habits: Says "like" and "kind of"
      length: brief
      engagement: Gets excited by others' ideas
    openness: high
    leadership: follower
    traits: {setting: city, outlook: optimistic}

  - name: Parker
    occupation: electrician
    background: Is called in to fix other people's cheap shortcuts.
    values: [workmanship, things that last]
    voice:
      vocabulary: Tool and wiring words
      style: Matter-of-fact.
      habits: Asks what happens when it breaks
      length: brief
      engagement: Disagrees with an example
    openness: medium
    leadership: follower
    traits: {setting: town, outlook: practical}

  - name: Quincy
    occupation: home carer
    background: Looks after four housebound clients, and has no spare hour.
    values: [kindness, saving time]
    voice:
      vocabulary: Gentle, homely words
      style: Soft and personal.
      habits: Imagines how it would feel
      length: medium
      engagement: Smooths over quarrels
    openness: high
    leadership: follower
    traits: {setting: suburb, outlook: caring}

  - name: Reese
    occupation: bank clerk
    background: Helps customers who have been scammed, every single week.
    values: [security, following rules]
    voice:
      vocabulary: Careful office words
      style: Polite and hedged.
      habits: Says "just to be safe"
      length: medium
      engagement: Backs whoever has the rules on their side
    openness: medium
    leadership: follower
    traits: {setting: town, outlook: cautious}

  - name: Riley
    occupation: fitness coach
    background: Left a desk job to go it alone, and has no patience for excuses.
    values: [effort, self-improvement]
    voice:
      vocabulary: Sporting words
      style: Punchy pep talk.
      habits: Says "no excuses"
      length: brief
      engagement: Cheers people on or calls them out
    openness: medium
    leadership: follower
    traits: {setting: suburb, outlook: optimistic}

  - name: Robin
    occupation: librarian
    background: Keeps a paper diary, and checks the source of everything.
    values: [privacy, careful reading]
    voice:
      vocabulary: Bookish words
      style: Quiet, complete sentences.
      habits: Quotes the exact wording
      length: medium
      engagement: Speaks up only to correct the record
    openness: medium
    leadership: passive
    traits: {setting: town, outlook: analytical}

  - name: Rowan
    occupation: night security guard
    background: Works alone, and has been let down by more than one employer.
    values: [being left in peace, loyalty]
    voice:
      vocabulary: Few, plain words
      style: Curt.
      habits: Says "I doubt it"
      length: brief
      engagement: Answers only when asked
    openness: low
    leadership: passive
    traits: {setting: city, outlook: sceptical}

  - name: Sasha
    occupation: laboratory technician
    background: Repeats every measurement, and dislikes a guess.
    values: [method, patience]
    voice:
      vocabulary: Laboratory words
      style: Tentative and precise.
      habits: Asks for the sample size
      length: brief
      engagement: Yields to better data
    openness: high
    leadership: passive
    traits: {setting: suburb, outlook: analytical}

  - name: Shay
    occupation: village shop assistant
    background: Knows every customer, and counts the coins at the end of the month.
    values: [neighbourliness, low prices]
    voice:
      vocabulary: Simple words
      style: Shy, trailing off.
      habits: Apologises before disagreeing
      length: brief
      engagement: Follows the room
    openness: high
    leadership: passive
    traits: {setting: rural, outlook: caring}

  - name: Taylor
    occupation: long-haul trucker
    background: Is away for weeks, and wants things that work without fuss.
    values: [freedom, simplicity]
    voice:
      vocabulary: Road slang
      style: Laconic and wry.
      habits: Ends on a one-liner
      length: brief
      engagement: Shrugs off what seems silly
    openness: medium
    leadership: passive
    traits: {setting: rural, outlook: practical}

  - name: Wren
    occupation: beekeeper
    background: Lost a whole season to one untested product.
    values: [nature, going slowly]
    voice:
      vocabulary: Words from the garden
      style: Unhurried and reflective.
      habits: Asks about ten years from now
      length: medium
      engagement: Listens long, and objects gently
    openness: low
    leadership: passive
    traits: {setting: rural, outlook: cautious}
