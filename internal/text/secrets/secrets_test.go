package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, c := range []string{ // the secret stands between « and »
		`GITHUB_TOKEN=«abc123» gh pr list`,
		`export DB_PASSWORD="«two words»"; pkill node`,
		`PGPASSWORD='«p@ss;word»' psql`,
		`AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+bPx» aws s3 ls`,
		`STRIPE_KEY=«abc» MYSQL_PWD=«def» DB_PASS=«$2b$10$x» run`,
		`$env:API_KEY = '«abc123»'`,
		`serve --api-key=«abc123» --port 3000`,
		`serve --password «abc123» --port 3000`,
		`redis-server --requirepass «abc123»`,
		`curl -H "Authorization: Bearer «abc.def-123»" localhost`,
		`curl -H 'authorization: Basic «dXNlcjpwdw==»' localhost`,
		`curl -H 'X-Api-Key: «abc123»' localhost`,
		`curl -d '{"password": "«abc 123»", "user": "me"}' localhost`,
		`curl 'localhost/?access_token=«abc123»&page=2'`,
		`curl -s -u me:«abc123» localhost`,
		`psql postgres://me:«p@ss»@localhost:5432/shop`,
		`git clone https://«0123456789abcdef0123456789»@localhost/repo`,
		`mysql -u root -p«abc123» shop`,
		`sshpass -p «abc123» ssh -p 22 box`,
		`redis-cli -a «abc123» shutdown`,
		`run «sk-ant-api03-aaaaaaaaaaaaaaaa» «ghp_aaaaaaaaaaaaaaaaaaaa» «AKIAAAAAAAAAAAAAAAAA»`,
		`run «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»`,
		"-----BEGIN RSA PRIVATE KEY-----«\nAAAA\n»-----END RSA PRIVATE KEY-----",
		`TOKEN=«abc123def»; pkill -f «abc123def»`,

		`TOKEN=$OTHER PASSWORD="${SECRET}" KEY_TOKEN=$(cat file) run`,
		`kill -9 $(lsof -ti:3000); curl http://localhost:3000/a@b`,
		`for /f "tokens=5" %a in ('netstat -ano') do taskkill /F /PID %a`,
		`node cli.js --max-tokens 4096 --max-tokens=4096 --password-stdin -p "fix the token parser"`,
		`git commit --author me -m 'bypass the task-runner-with-a-long-name'`,
		`sort --key 2 | pkill -f keyboard`,
		`ssh -p 22 box; mysql -P 3306 -p`,
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(c)
		want := c
		for strings.Contains(want, "«") {
			before, rest, _ := strings.Cut(want, "«")
			_, after, _ := strings.Cut(rest, "»")
			want = before + placeholder + after
		}
		if got := new(Masker).Text(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestArgv(t *testing.T) {
	argv := []string{"mysql", "--password", "two words", "--token=a b;c", "-pabc", "--secret", "--verbose", "", "shop"}
	want := []string{"mysql", "--password", "***", "--token=***", "-p***", "--secret", "--verbose", "", "shop"}
	if got := new(Masker).Argv(argv); !slices.Equal(got, want) || argv[2] != "two words" {
		t.Errorf("got %q", got)
	}
}

func FuzzMasking(f *testing.F) {
	f.Add(`--token "`, "-----BEGIN PRIVATE KEY-----\t")
	f.Fuzz(func(t *testing.T, before, after string) {
		const token = "ghp_0123456789abcdefghijklmn"
		if got := new(Masker).Argv([]string{before, token, after}); slices.Contains(got, token) {
			t.Errorf("got %q", got)
		}
	})
}

func TestCommandLine(t *testing.T) {
	for want, argv := range map[string][]string{
		"[kthreadd]":               nil,
		`/bin/sh -c a\nb`:          {"/bin/sh", "-c", "a\nb"},
		"python3 api.py":           {"/home/dev/.venv/bin/python3", "api.py"},
		"node.exe cli.js":          {`C:\Program Files\nodejs\node.exe`, "cli.js"},
		"sshd: dev@pts/0 and s...": {"sshd: dev@pts/0 and so on, at length"},
		"psql pg://me:***@loca...": {"psql", "pg://me:a-long-password-past-the-cut@localhost"},
	} {
		if got := new(Masker).CommandLine("kthreadd", argv, 24); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
