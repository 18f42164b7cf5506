# Drawn islands in place of random ones; each seat gets one of them at random.
# '~' is sea, '.' is plain land, and 'a' to 'd' are the symbols of the four goals.
goals: {star: 4, moon: 6, heart: 8, crown: 10}
islands:
  - - "~~d..c~~"
    - "~bd.adc~"
    - "c.db.c.d"
    - ".a.~~b.c"
    - "dc.~~.ad"
    - "b.d.c.b."
    - "~.ca.d.~"
    - "~~db..~~"
  - - "dc.b~~~~"
    - ".ad.c~~~"
    - "b.cd.d~~"
    - "d.b.ac.~"
    - "~c.d.b.d"
    - "~~a.cd.c"
    - "~~~db.a."
    - "~~~~c.db"
