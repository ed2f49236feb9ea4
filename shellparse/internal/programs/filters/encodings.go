package filters

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func base64Codec(c engine.Call, o engine.Options) engine.Result {
	width, err := strconv.Atoi(cmp.Or(o.Value("w"), "76"))
	if err != nil {
		return c.Unfiltered()
	}
	if !o.Has("d") {
		return transformKnown(c, o.Operands, func(inputs []input) string {
			return wrap(base64.StdEncoding.EncodeToString([]byte(inputs[0].text)), width)
		})
	}
	return withInputs(c, o.Operands, func(inputs []input) engine.Result {
		text := strings.ReplaceAll(inputs[0].text, "\n", "")
		if !engine.Known(text) {
			return engine.Skipped(engine.UnknownFrom(text))
		}
		if o.Has("i") {
			text = regexp.MustCompile(`[^A-Za-z0-9+/=]`).ReplaceAllString(text, "")
		}
		return decodeBase64(text, readStatus(inputs))
	})
}

// decodeBase64 returns what comes before any fault too, since the real program has printed that by then.
func decodeBase64(text string, status engine.Status) engine.Result {
	var out []byte
	for chunk := range strings.SplitSeq(text, "=") {
		var err error
		out, err = base64.RawStdEncoding.AppendDecode(out, []byte(chunk))
		if err != nil {
			return engine.Result{Out: engine.Text(string(out)), Status: engine.Failure}
		}
	}
	if len(text)%4 != 0 { // versions differ on missing padding
		status = engine.Undecided
	}
	return engine.Result{Out: engine.Text(string(out)), Status: status}
}

// xxd is modelled where it decodes plain hexadecimal. It reads only the first letter of an option.
func xxd(c engine.Call, o engine.Options) engine.Result {
	if !o.Has("p") || !o.Has("r") || len(o.Operands) > 1 {
		return c.Unfiltered()
	}
	return transformKnown(c, o.Operands, func(inputs []input) string {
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

// dos2unix is sed at work on line ends: on its input, on files in place, or with -n from one file to another.
func dos2unix(c engine.Call, o engine.Options) engine.Result {
	args := []string{"sed", `s/\r$//`}
	if o.Has("n") && len(o.Operands) == 2 {
		c.Copy(o.Operands[0], o.Operands[1])
		o.Operands = o.Operands[1:]
	}
	if len(o.Operands) > 0 {
		args = append(args, "--in-place", "--")
	}
	return c.Builtin(sed, append(args, o.Operands...))
}
