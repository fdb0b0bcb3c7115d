package view

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// A braille character is two dots wide and four high.
const (
	dotsAcross, dotsUp = 2, 4
	blankBraille       = '⠀'
)

// dotBits gives each dot's bit in a braille character, from the bottom left.
var dotBits = [dotsAcross][dotsUp]rune{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}

// A cell is one character. The zero value is a space.
type cell struct {
	char  rune
	style *lipgloss.Style
}

// A canvas is rows of cells, the bottom one first.
type canvas [][]cell

func newCanvas(width, height int) canvas {
	c := make(canvas, height)
	for y := range c {
		c[y] = make([]cell, width)
	}
	return c
}

// dot sets a dot, if it is on the canvas. A cell has one colour, so a dot in a
// new style replaces what the cell held.
func (c canvas) dot(x, y int, style *lipgloss.Style) {
	if y < 0 || y >= len(c)*dotsUp || x < 0 || x >= len(c[0])*dotsAcross {
		return
	}
	target := &c[y/dotsUp][x/dotsAcross]
	if target.style != style {
		*target = cell{blankBraille, style}
	}
	target.char |= dotBits[x%dotsAcross][y%dotsUp]
}

// render styles each run of like cells once.
func render(cells []cell) string {
	var line strings.Builder
	var run []rune
	for i, c := range cells {
		run = append(run, max(c.char, ' '))
		if i+1 < len(cells) && cells[i+1].style == c.style {
			continue
		}
		if c.style == nil {
			line.WriteString(string(run))
		} else {
			line.WriteString(c.style.Render(string(run)))
		}
		run = run[:0]
	}
	return line.String()
}
