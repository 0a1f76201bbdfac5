"""What passes between the probe and qtui.

The probe sends GREETING, and then batches: a LENGTH, and a marshalled list of pairs, each a thread's number
and its events. Thread 0 comes first, and holds the definitions that any thread may refer to. An event is a
tuple of plain values whose first is its kind. qtui sends orders as lines of JSON.
"""

import struct

GREETING = b"qtui probe 1\n"
LENGTH = struct.Struct("<I")
MARSHAL_VERSION = 4  # every supported Python reads and writes it

# A place is a path of keys into a table: a cell, a row or more. `cells` are pairs of a path and a value.
(
    WRITE,  # site, place, old, new, places read, numbers of the site's lines
    CALL,  # site, environment, arguments, results
    WRITES,  # site, table, cells (of an array: flat indices and values, as bytes), places read, numbers
    COMPUTED,  # site, numbers: a function has returned what may be a target
    PLACE,  # place, table, path
    SEEN,  # table, cells: what a place held when it was first used
    TABLE,  # table, name, facts, cells (of an array: its values, as bytes)
    FORGOTTEN,  # table
    CHOSEN,  # table: the script has pointed it out
    OBSERVED,  # site, table, state, action, reward, next state, terminated, truncated
    MODEL,  # rows of state, action, probability, next state, reward and whether it ends
    PRINTED,  # bytes. The kinds above are about steps, and those from here on are not
    STORE_SITE,  # site, facts
    CALL_SITE,  # site, facts
    ENVIRONMENT,  # environment, facts
    NOTE,  # text
    ASKED,  # nothing: the script waits for a line of input
    ENDED,  # how, message, traceback
) = range(18)

MORE, MUTE_STORE, MUTE_CALL, ANSWER, STOP = "more", "mute store", "mute call", "answer", "stop"
