package regularfile

// NoFollow is the flag that keeps Open from following a symbolic link, where there is one.
const NoFollow = 0
