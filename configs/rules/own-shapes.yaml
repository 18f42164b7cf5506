# Shapes and goal names of your own. Quote a drawing, since '#' starts a comment.
hand_rule: choose
first_player: random
shapes:
  dot: "#"
  Y5: "####/.#.."
  Z5: "##./.#./.##"
deck: {dot: 4, I2: 8, L3: 10, O4: 8, T4: 8, Y5: 4, Z5: 4}
goals: {ruby: 4, pearl: 6, silver: 10, gold: 14}
land: 44
