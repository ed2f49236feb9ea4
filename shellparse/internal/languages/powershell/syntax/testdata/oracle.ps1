# Reads one JSON string a line, and prints for each whether it parses and the elements of its commands. Nothing is run.
[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
while ($null -ne ($line = [Console]::In.ReadLine())) {
    $problems = $null
    $text = ($line | ConvertFrom-Json -DateKind String)
    $tree = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$problems)
    $commands = [Collections.Generic.List[object]]::new()
    foreach ($command in $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)) {
        $commands.Add(@(foreach ($element in $command.CommandElements) {
            $constant = $element -is [Management.Automation.Language.StringConstantExpressionAst]
            @{ Text = $element.Extent.Text; Constant = $(if ($constant) { $element.Value }) }
        }))
    }
    @{ Valid = $problems.Count -eq 0; Commands = $commands } | ConvertTo-Json -Compress -Depth 5
}
