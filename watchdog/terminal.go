package watchdog

// resetScreen undoes what a full-screen program may have switched on, and clears nothing above the cursor.
const resetScreen = "\x18" + // abandon a half-written sequence
	"\x1b[?2026l" + // synchronised output
	"\x1b[<u\x1b[>4m" + // extended keyboard reports
	"\x1b7\x1b[?1049l" + // alternate screen; saving first keeps the cursor in place if it was not in use
	"\x1b7\x1b[r\x1b8" + // scrolling region
	"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1015l" + // mouse
	"\x1b[?1004l\x1b[?2004l" + // focus reports, bracketed paste
	"\x1b[?1l\x1b>" + // application cursor keys and keypad
	"\x1b[?7h\x1b(B\x1b[0m\x1b[?25h" + // line wrap, character set, colours, cursor
	"\r\n\x1b[J" // the rest of its frame would show through the report
