# The workbench's sample. Positions are table inches from the top-left; heights are feet.
name: The old toll keep
table: {width: 13, height: 9}
walls:
  - points: [[4, 5], [4, 6], [1, 6], [1, 1], [7, 1], [7, 2]]
  - {kind: window, points: [[7, 2], [7, 2.5]]}
  - points: [[7, 2.5], [7, 4], [6, 4]]
  - {kind: door, points: [[6, 4], [5.5, 4]]}
  - points: [[5.5, 4], [4, 4], [4, 4.5]]
  - {kind: door, open: true, points: [[4, 4.5], [4, 5]]}
  - points: [[4, 1], [4, 2]]
  - {kind: door, points: [[4, 2], [4, 2.5]]}
  - points: [[4, 2.5], [4, 4]]
  - points: [[1, 3], [2, 3]]
  - {kind: secret-door, points: [[2, 3], [2.5, 3]]}
  - points: [[2.5, 3], [4, 3]]
  - {cover: true, points: [[5.5, 7.5], [7.5, 7.5], [7.5, 6.5]]}
areas:
  - {kind: impassable, name: Moat, points: [[9, 0], [10, 0], [10, 4], [10.5, 9], [9.5, 9], [9, 4.5]]}
  - {kind: open, name: Bridge, points: [[8.5, 4.5], [11, 4.5], [11, 5.5], [8.5, 5.5]]}
  - {kind: difficult, name: Brambles, points: [[1, 7], [3.5, 6.5], [4, 8.5], [1.5, 8.5]]}
  - {kind: ground, name: Bank, elevation: 5, points: [[11, 0], [13, 0], [13, 3], [11, 3]]}
  - {kind: obstacle, name: Yew, circle: {center: [11.75, 7.25], radius: 0.55}}
figures:
  - {name: Ash, at: [8.25, 5.25], facing: 270, side: friendly, stats: {agility: 3, weapons: [bow]}}
  - {name: Bree, at: [11.75, 2.25], facing: 240, side: friendly, stats: {agility: 4, weapons: [crossbow]}}
  - {name: Sentry, at: [6.25, 7.75], facing: 45, side: hostile, stats: {weapons: [spear]}}
  - {name: Archer, at: [6.25, 2.25], facing: 90, side: hostile, stats: {weapons: [bow]}}
  - {name: Ogre, at: [2.5, 4.5], base: 1, facing: 90, side: hostile, stats: {agility: 1, weapons: [club]}}
