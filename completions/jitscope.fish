function __jitscope_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l found ($words[1] __complete $words[2..] "$typed" 2>/dev/null)
    switch "$found"
        case :command
            __fish_complete_command
        case ''
            __fish_complete_path "$typed"
        case '*'
            printf '%s\n' $found
    end
end
complete --command jitscope --no-files --arguments '(__jitscope_complete)'
