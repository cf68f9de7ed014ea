package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Normalize returns a file's text as UTF-8 with "\n" line ends and no byte
// order mark, whichever way an editor or PowerShell saved it.
func Normalize(data []byte) ([]byte, error) {
	if order, isUTF16 := utf16Order(data); isUTF16 {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	// Files joined with cat keep a mark at the start of each part.
	const mark = "\uFEFF"
	data = bytes.TrimLeft(data, mark)
	for _, edit := range [...][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\n" + mark, "\n"}} {
		if bytes.Contains(data, []byte(edit[0])) {
			data = bytes.ReplaceAll(data, []byte(edit[0]), []byte(edit[1]))
		}
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("is not UTF-8 or UTF-16 text")
	}
	return data, nil
}

// utf16Order goes by the byte order mark, or else by the zero byte that UTF-16
// gives the ASCII character with which any manifest begins.
func utf16Order(data []byte) (order unicode.Endianness, isUTF16 bool) {
	switch {
	case len(data) < 2:
		return order, false
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}
