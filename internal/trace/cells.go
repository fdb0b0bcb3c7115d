package trace

import "bytes"

// Delimiters that are not one character.
const (
	spaces      = ' '  // any run of spaces and tabs
	noDelimiter = '\n' // a table of one column
)

// splitCells appends the cells of line to cells, without their quotes and
// padding. Unlike encoding/csv it allocates nothing, and splits at runs of spaces.
func splitCells(cells [][]byte, line []byte, delimiter byte) [][]byte {
	for more := true; more; {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && delimiter != '\t') {
			line = line[1:]
		}
		if len(line) == 0 && delimiter == spaces {
			break
		}
		from := 0
		if len(line) > 0 && line[0] == '"' {
			from = closingQuote(line)
		}
		end := cellEnd(line, from, delimiter)
		cell := bytes.TrimSpace(line[:end])
		if from > 0 && from == len(cell)-1 {
			cell = bytes.TrimSpace(cell[1:from])
		}
		cells = append(cells, cell)
		if more = end < len(line); more {
			line = line[end+1:]
		}
	}
	return cells
}

// closingQuote returns where the quote that begins line is closed, or 0.
func closingQuote(line []byte) int {
	for i := 1; i < len(line); i++ {
		if line[i] == '"' {
			if i+1 == len(line) || line[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return 0
}

func cellEnd(line []byte, from int, delimiter byte) int {
	for i := from; i < len(line); i++ {
		if line[i] == delimiter && delimiter != spaces {
			return i
		}
		if delimiter == spaces && (line[i] == ' ' || line[i] == '\t') && !continues(line[:i], bytes.TrimLeft(line[i:], " \t")) {
			return i
		}
	}
	return len(line)
}

// continues reports whether the word that begins rest belongs to cell although
// a space parts them, as in "RTT (ms)", "12.5 ms", and "2027-01-31 23:59:59" with
// its heading, "date time".
func continues(cell, rest []byte) bool {
	if len(rest) < 2 {
		return false
	}
	if isDigit(rest[0]) {
		return isTimeOfDay(rest) && isDate(cell)
	}
	word, _, _ := bytes.Cut(rest, []byte{' '})
	return rest[0] == '(' || rest[0] == '[' || isDigit(cell[len(cell)-1]) && string(word) == "ms" ||
		bytes.EqualFold(cell, []byte("date")) && bytes.EqualFold(word, []byte("time"))
}

// isDate reports whether cell is three numbers with the same mark between them.
func isDate(cell []byte) bool {
	_, rest, ok := leadingInt(cell)
	return ok && len(rest) > 0 && bytes.ContainsAny(rest[:1], "-/.") && bytes.Count(rest, rest[:1]) == 2 &&
		len(bytes.Trim(rest, "0123456789-/.")) == 0
}

// isTimeOfDay reports whether cell begins with hours and a colon.
func isTimeOfDay(cell []byte) bool {
	return len(cell) > 2 && isDigit(cell[0]) && (cell[1] == ':' || cell[2] == ':')
}
