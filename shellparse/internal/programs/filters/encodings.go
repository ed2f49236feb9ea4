package filters

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func base64Codec(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "d,D,decode i,ignore-garbage w,wrap=")
	width, err := strconv.Atoi(cmp.Or(o.Value("w"), "76"))
	if o.Invalid != "" || err != nil {
		return unmodelled(c)
	}
	if !o.Has("d") {
		return transformKnown(c, o.Operands, func(inputs []input) string {
			return wrap(base64.StdEncoding.EncodeToString([]byte(inputs[0].text)), width)
		})
	}
	return withInputs(c, o.Operands, func(inputs []input) engine.Result {
		if !engine.Known(inputs[0].text) {
			return anything(inputs[0].text)
		}
		decoded, status := decodeBase64(inputs[0].text, o.Has("i"))
		return engine.Result{Out: engine.Text(decoded), Status: status.AllOf(readStatus(inputs))}
	})
}

// decodeBase64 returns what comes before any fault too, since the real program has printed that by then.
func decodeBase64(text string, ignoreGarbage bool) (decoded string, status engine.Status) {
	garbage := func(r rune) bool {
		return r > 'z' || !isDigit(byte(r)) && !isLetter(byte(r)) && !strings.ContainsRune("+/=", r)
	}
	text = strings.ReplaceAll(text, "\n", "")
	if ignoreGarbage {
		text = strings.Join(strings.FieldsFunc(text, garbage), "")
	}
	fault := strings.IndexFunc(text, garbage)
	if fault >= 0 {
		text = text[:fault]
	}
	var out []byte
	for chunk := range strings.SplitSeq(text, "=") {
		if len(chunk)%4 == 1 {
			chunk = chunk[:len(chunk)-1]
		}
		out, _ = base64.RawStdEncoding.AppendDecode(out, []byte(chunk))
	}
	if fault < 0 && len(text)%4 != 0 { // versions differ on missing padding
		return string(out), engine.Undecided
	}
	return string(out), engine.StatusOf(fault < 0)
}

func xxd(c engine.Call) engine.Result {
	var flags string
	var operands []string
	for _, arg := range c.Args {
		switch arg {
		case "-r", "-revert":
			flags += "r"
		case "-p", "-ps", "-plain":
			flags += "p"
		default:
			operands = append(operands, arg)
		}
	}
	if !strings.Contains(flags, "p") || len(operands) > 1 || len(operands) == 1 && strings.HasPrefix(operands[0], "-") {
		return unmodelled(c)
	}
	return transformKnown(c, operands, func(inputs []input) string {
		if !strings.Contains(flags, "r") {
			return wrap(hex.EncodeToString([]byte(inputs[0].text)), 60)
		}
		decoded, err := hex.DecodeString(strings.Join(strings.Fields(inputs[0].text), ""))
		if err != nil {
			return string(decoded) + engine.Unknown
		}
		return string(decoded)
	})
}

func wrap(text string, width int) string {
	if width <= 0 {
		return text
	}
	var out output
	for ; text != ""; text = text[min(width, len(text)):] {
		out.add(text[:min(width, len(text))], "\n")
	}
	return out.String()
}
