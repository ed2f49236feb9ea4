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

		`echo «hunter2» | sudo -S pkill node`,
		`echo "«two words; a|b»"|sudo -kS -p '' pkill node`,
		`echo -n '«pw»' | /usr/bin/sudo -u root -p "" --stdin kill 1`,
		`cd x && printf '%s\n' '«pw»' | sudo -S true; echo done`,
		`printf "«pw\n»" | sudo -S -v`,
		`yes «pw» | sudo -S true`,
		"echo «pw» | \\\n  sudo -S true",
		`ssh box "echo '«pw»' | sudo -S reboot"`,
		`bash -c 'echo '«\''pw'\»'' | sudo -S id'`,
		`echo «pw» | ssh box 'sudo -S reboot'`,
		`echo «cHc=» | base64 -d | sudo -S id`,
		`{ echo «pw»; cat file; } | sudo -S tee /etc/x`,
		`(echo «old»; echo "«new one»") | passwd`,
		`sudo -S pkill node <<< «pw»; echo done`,
		`sudo -S kill $(pgrep node) <<< «pw»`,
		`sudo -S sh -c 'a; b' 2>&1 <<<"«p w»"`,
		`<<< '«pw»' sudo -S id`,
		`cat <<< «pw» | sudo -S id`,
		`sudo -S id < <(echo «pw»)`,
		"sudo -S bash <<EOF\n«pw»\npkill node\nEOF\nls",
		"cat <<-'END' | passwd me\n\t«one»\n\t«two»\nEND\nls",
		`P=«pw»; echo "$P" | sudo -S id`,
		`subprocess.run(["sudo", "-S", "kill", "1"], input=b"«pw\n»")`,
		`echo «pw» | docker login -u me --password-stdin ghcr.io`,
		`"«pw»" | docker login --password-stdin`,
		`helm registry login r --password-stdin <<< "«pw»"`,
		`echo «pw» | gh auth login --with-token && ls`,
		`echo '«me:pw»' | sudo chpasswd`,
		`echo «pw» | su -c 'pkill node'`,
		`echo «pw» | gpg --batch --passphrase-fd 0 -d f`,
		`echo «pw» | openssl enc -d -pass stdin`,
		`printf «pw» | docker secret create db -`,

		`aws configure set aws_secret_access_key «wJalr/K7+x» --profile dev`,
		`aws --profile dev configure set profile.dev.aws_session_token "«abc»"`,
		`aws configure set --profile dev aws_secret_access_key «abc»`,
		`npm config set //registry.npmjs.org/:_authToken «abc»`,
		`npm config set -g '//r.example/:_password' '«abc»'`,
		`npm set _auth «abc»; pnpm config set //r/:_authToken=«abc»`,
		`yarn config set npmScopes.me.npmAuthToken «abc»`,
		`git -C repo config --global github.token «abc»`,
		`git config sendemail.smtpPass «abc»`,
		`gcloud config set proxy/password «abc»`,
		`poetry config pypi-token.mine «abc»; poetry config http-basic.mine me «def»`,
		`composer config -g github-oauth.github.com «abc»`,
		`redis-cli CONFIG SET requirepass «abc»`,
		`pulumi config set --secret «db» «abc»; pulumi config set db «def» --secret`,
		`gh secret set DB --body «abc»; setx OPENAI_API_KEY «def»`,
		`run(["npm", "config", "set", "_authToken", "«abc»"])`,

		`git clone https://«s3cr3t»@github.com/o/r https://«mytoken»@h/r git+https://«Ab.cd~ef»@h`,
		`git push https://«abc»:x-oauth-basic@github.com https://«def»:@h https://x-access-token:«ghi»@h`,
		`pip config set global.index-url https://«abc123»@pypi.example/simple`,
		`curl -u «abc»: localhost`,
		`curl "https://h/v1?key=«abc»&q=1" 'https://h/?a=1&KEY=«d-e»&sig=«f%3D»#top' h/\?key\=«ghi»`,
		`curl https://hooks.slack.com/services/«T0/B0/abc»`,

		`openssl rsa -passin pass:«abc» -passout "pass:«d e»" -in k`,
		`openssl enc -pass pass:'«a b»' -k «def»`,
		`keytool -storepass «abc» -list`,

		`psql -c "ALTER USER me WITH ENCRYPTED PASSWORD '«it''s; \"x»' LOGIN"`,
		`psql -c 'create role me password '\''«abc»'\'' login'`,
		`psql -c 'create role me password '"'"'«abc»'"'"';'`,
		`psql -c $'create role me password \'«abc»\''`,
		`mysql -e "CREATE USER 'me'@'%' IDENTIFIED BY '«a b»'; FLUSH PRIVILEGES"`,
		`mysql -e "alter user me identified with caching_sha2_password by \"«abc»\""`,
		`mysql -e "SET PASSWORD FOR 'me'@'h' = PASSWORD('«abc»')"`,
		`sqlcmd -Q "CREATE LOGIN me WITH PASSWORD='«abc»'"`,
		`echo 'CREATE USER me IDENTIFIED BY «abc»;' | sqlplus /`,
		`mongosh --eval 'db.createUser({user: "me", pwd: "«abc»"})'`,

		`echo y | sudo pacman -S vim; echo 3 | sudo tee /proc/sys/vm/drop_caches; echo x | sudo -s`,
		`echo "start"; cat "pw.txt" | sudo -S id; echo $PW | docker login --password-stdin`,
		`aws ecr get-login-password | docker login --password-stdin r; echo a || sudo -S id`,
		`echo 'pkill node' | sudo su; echo ls | sshpass -e ssh box`,
		`echo root | grep -f - /etc/passwd; echo 1 | xargs kill; sudo -S id < pw.txt`,
		"cat <<EOF | sudo tee /etc/passwd\nroot\nEOF",
		`npm config set registry https://r.example; npm config set always-auth true; npm config get token`,
		`git config credential.helper store; git config user.signingkey ABC; aws configure set region eu-west-1`,
		`git commit -m "set token expiry, and config token refresh"; llm config set max_tokens 100`,
		`git clone ssh://git@host/r git@host:r https://alice@bitbucket.org/r https://unpkg.com/a@1 https://h?to=a@b`,
		`curl 'localhost/?keyword=a&monkey=b&code=200'; true&&key=1`,
		`echo "pass:3 fail:0"; openssl rsa -passin env:PW -passout file:pw.txt`,
		`grep -r password 'src'; echo 'Enter password '; echo 'the process identified earlier'`,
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
			want = before + Placeholder + after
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

func TestSecretsInArgumentsOfTheirOwn(t *testing.T) {
	for want, argv := range map[string][]string{
		"openssl rsa -passin pass:***":          {"openssl", "rsa", "-passin", "pass:two words"},
		"npm config set //r/:_authToken *** -g": {"npm", "config", "set", "//r/:_authToken", "abc", "-g"},
		"sh -c echo *** | sudo -S id":           {"sh", "-c", "echo abc | sudo -S id"},
		"psql -c alter user me password '***'":  {"psql", "-c", "alter user me password 'a b'"},
	} {
		if got := strings.Join(new(Masker).Argv(argv), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzMasking(f *testing.F) {
	f.Add(`--token "`, "-----BEGIN PRIVATE KEY-----\t")
	f.Add("(echo a; echo 'b) | passwd <<E", "\nsudo -S <<<")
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

func TestNoShapeMatchesWithoutAClue(t *testing.T) {
	for _, shape := range append(slices.Clone(shapes()), readerShape()) {
		isCovered := func(clues []string) bool {
			return !slices.ContainsFunc(clues, func(clue string) bool { return !hasAnyClue(clue) })
		}
		if !slices.ContainsFunc(shape.clues, isCovered) {
			t.Errorf("hasAnyClue lacks one of %q", shape.clues)
		}
	}
}
