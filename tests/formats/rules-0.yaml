version: 0
hand_rule: choose
first_player: random
shapes:
  Y5: "####/.#.."
deck:
  I2: 10
  O4: 10
  Y5: 4
goals:
  star: 3
  gold: 5
land: 30
