package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape finds one kind of secret: what the groups of its expression match.
// An alternative without a group passes over a look-alike.
type shape struct {
	// Compiling costs a hook more than matching, so it is done only for text that has a clue from each list.
	clues      [][]string // in lower case
	expression func() *regexp.Regexp
}

func newShape(expression string, clues ...string) shape {
	return shape{[][]string{clues}, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

// with asks for one of some further clues.
func (s shape) with(clues ...string) shape {
	s.clues = append(s.clues, clues)
	return s
}

func (s shape) mayMatch(lower string) bool {
	isThere := func(clue string) bool { return strings.Contains(lower, clue) }
	for _, clues := range s.clues {
		if !slices.ContainsFunc(clues, isThere) {
			return false
		}
	}
	return true
}

// hasAnyClue spares most commands the making of the shapes, since every hook masks its command for the ledger.
// A test checks that no shape can match without it.
func hasAnyClue(lower string) bool {
	const clues = "pass,pw,key,token,secret,auth,sig,jwt,id=,code=,://,bearer,credential,cookie,identified,securestring,http-basic," +
		"sudo,su ,stdin,vault,kinit,cryptsetup,curl,mysql,mariadb, login,redis-cli,openssl," +
		"sk-,k_live,k_test,ghp_,gho_,ghu_,ghs_,ghr_,_pat_,glpat-,xox,xai-,npm_,hf_,pypi-,aiza,akia,asia,eyj"
	for clue := range strings.SplitSeq(clues, ",") {
		if strings.Contains(lower, clue) {
			return true
		}
	}
	return false
}

const (
	keyName    = `(?:api|access|private|secret|encryption|master|subscription|license)[_-]?key`
	secretName = `(?:token(?:_\w+)?\b|secret|passw(?:or)?d|passphrase|[_-]pass\b|_pwd\b|` + keyName + `|signing[_-]?key|_key\b|credentials?|[_-]auth\b|cookie)`
	value      = `("(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"';&|)]+)`
	operand    = `("[^"]*"?|'[^']*'?|[^\s"';&|)-][^\s"';&|)]*)` // a value that is no option

	// gap stands between words, in a command or in a script's list of arguments.
	gap     = `(?:[ \t,]|\\\r?\n)+`
	nextArg = `["']?` + gap + `["']?`
	options = `(?:` + nextArg + `-[^\s"']+(?:` + nextArg + `[^\s"';&|]+)??)*?`

	// escapedQuote is a quote inside quotes, however the shell was told so.
	escapedQuote = `(?:'"'"'|'\\''|\\+["'])`
)

var shapes = sync.OnceValue(func() []shape {
	return slices.Concat(passwordShapes(), urlShapes(), namedShapes(), settingShapes(), programShapes(), tokenShapes())
})

// passwordShapes are those of languages: SQL, and OpenSSL's pass phrase arguments.
func passwordShapes() []shape {
	const (
		first  = `[^\s;|&)"'\\]` // after a closing quote comes one of these
		quoted = `(?:(?:` + escapedQuote + `|'')(` + first + `.*?)\\*["']` +
			`|[EN]?'(` + first + `(?:[^'\\]|\\.|''\w)*)|"(` + first + `[^"]*)|\$\$(.+?)\$\$)`
		search = `\b(?:[ef]?grep|rg)(?:\s+-\S+)*\s+password`
		option = `(?:-[\w-]+["']?` + gap + `|=)`
	)
	return []shape{
		newShape(`(?i)\bidentified(?:\s+(?:with|via)\s+\S+)?\s+(?:by|as|using)\s+(?:random\b|(?:password\s*\(?|values\s+)?(?:`+quoted+`|([\w#$]+)))`+
			`(?:`+`["'\\]*\s+replace\s+`+quoted+`)?`, "identified"),
		newShape(`(?i)`+search+`|\bpassword(?:\s+|\s*\(\s*|(?:\s+for\s+\S+)?\s*=\s*(?:password\s*\(\s*)?)`+quoted, "password"),
		newShape(`(?i)(?:\bpwd\\?["']?\s*:|\bConvertTo-SecureString(?:\s+-\w+)*)\s*`+quoted, "pwd", "securestring"),
		newShape(option+`(?:"pass:([^"]+)|'pass:([^']+)|pass:`+value+`)`, "pass:"),
	}
}

// namedShapes are values that a name or an option marks as secret.
func namedShapes() []shape {
	names := []string{"token", "secret", "pass", "_pwd", "key", "credential", "auth", "cookie"}
	return []shape{
		newShape(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.+?)(?:-----END|$)`, "private key"),
		newShape(`(?i)(?:\bbearer|authorization\\?["']?\s*[:=](?:\s*\\?["']?(?:bearer|basic|token|digest)\b)?)\s*\\?["']?([\w.~+/=-]{4,})`, "bearer", "authorization"),
		newShape(`(?i)`+secretName+`[\w-]*\\?["']?(?:=|[ \t]+=[ \t]+|:[ \t]*)\\?`+value, names...),
		newShape(`(?i)(?:^|\s)--with-[\w-]+|(?:^|\s)-[\w-]*?(?:`+secretName+`|(?:require|store|key)pass)[ \t]+`+operand, names...),
		newShape(`(?:\bSSHPASS|;\s*(?:Pwd|pwd))=`+value, "sshpass=", "pwd="),
	}
}

// settingShapes are commands that take a key and then its value.
func settingShapes() []shape {
	const (
		setter = `\b(?:(?:config|configure|settings?|secrets?|env)` + options + `(?::|` + nextArg + `)(?:set|add|put)` +
			`|(?:p?npm|yarn|dotenv)` + options + nextArg + `(?:c` + nextArg + `)?set` +
			`|(?:git|poetry|composer|bundle)` + options + nextArg + `config|setx|setenv)` + options + nextArg

		// The key must end in the secret's name: credential.helper and token_url hold none.
		key = `[^\s"';&|=]*?(?:(?:token|oauth)(?:\.[\w-]+\.[\w.-]+|\.(?:test)?pypi)?|pypi-token\.[\w.-]+|secret|passw(?:or)?d|passphrase|` +
			`(?:[_.-]|require|smtp)pass|(?:_|master)auth|authident|` + keyName + `|_key|key_id|http-basic\.[\w.-]+` + gap + `\S+)`

		anyKey = `[^\s"';&|=-][^\s"';&|=]*["']?`
	)
	return []shape{
		newShape(`(?i)`+setter+key+`["']?`+gap+`(?:--(?:profile|scope|location)`+gap+`\S+`+gap+`|-\S+`+gap+`)*(?:(?:true|false)\b|`+operand+`)`,
			"token", "auth", "secret", "pass", "key", "http-basic").
			with("config", "set ", "set\t", `set"`, "set'", "setx", "setenv", " add", " put"),
		newShape(`\b(?:user-secrets`+gap+`set|set`+gap+`--secret)`+nextArg+anyKey+gap+operand+
			`|\bconfig`+gap+`set`+nextArg+anyKey+gap+operand+gap+`--secret\b`+
			`|\bsecret`+gap+`set\b[^\n;|&]*?\s(?:-b|--body|--value)[ \t=]+`+value, "secret"),
	}
}

func urlShapes() []shape {
	const (
		// A short name in lower case is taken for a user's.
		user      = `[a-z][a-z._-]{0,10}`
		userinfo  = `[^\s/:@?#"']`
		parameter = `key|sig|(?:x-\w+-)?signature|auth|pass|pwd?|jwt|app_?id|session_?id`
	)
	return []shape{
		newShape(`://(`+userinfo+`+):(?:x-oauth-basic|x-oauth-token|x)?@`, "@").with("://"),
		newShape(`://[^\s/:@]*:(?:x-oauth-basic|([^\s/]+))@`, "@").with("://"),
		newShape(`(?:(?i:https?)|wss?)://(?:(`+userinfo+`*(?:tok|secret|pass|key)`+userinfo+`*)|`+user+`|(`+userinfo+`+))@|://([\w-]{20,})@`, "@").with("://"),
		newShape(`(?i)&&\w|[?&](?:(?:`+parameter+`)\\?=([^\s"'&#;|)\\]+)|code=([\w%=/+-]{20,}))`, "?", "&").
			with("key", "sig", "auth", "pass", "pw", "jwt", "id=", "code="),
		newShape(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)|api\.telegram\.org/bot([\w:-]+)`, "hooks", "telegram").with("://"),
	}
}

// programShapes are short options, which mean a password only to some programs.
func programShapes() []shape {
	return []shape{
		newShape(`\bcurl\b[^\n;|&]*?\s(?:-u|--user)[ =]?["']?(?:[^\s:]*:([^\s"']+)|([^\s:"']+):)`, "curl"),
		newShape(`\b(?:mysql\w*|mariadb[\w-]*)\s(?:[^\n;|&]*?\s)?-p`+value, "mysql", "mariadb"),
		newShape(`\b(?:sshpass|(?:docker|podman) login)\s(?:[^\n;|&]*?\s)??-p\s*`+value, "sshpass", " login"),
		newShape(`\bredis-cli\s(?:[^\n;|&]*?\s)?-a\s+`+value, "redis-cli"),
		newShape(`\bopenssl\s(?:[^\n;|&]*?\s)?-[kK]\s+`+value, "openssl"),
	}
}

// tokenShapes need nothing around them.
func tokenShapes() []shape {
	return []shape{
		newShape(`\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xai-|npm_|hf_|pypi-|AIza)[\w-]{16,}|A[KS]IA[0-9A-Z]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
			"sk-", "k_live", "k_test", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xai-", "npm_", "hf_", "pypi-", "aiza", "akia", "asia", "eyj"),
	}
}
