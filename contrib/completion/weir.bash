# bash completion for weir. It works with or without the bash-completion package.

# Adds what compgen finds, a line each, so that names may have spaces.
_weir_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

# Only these are marked as files, or the command "plugins" would get a slash beside such a folder.
_weir_offer_files() {
    compopt -o filenames 2>/dev/null
    _weir_offer "$@"
}

_weir() {
    local current=$2 previous=$3 command='' word
    local commands='run check explain reset status schema plugins new-plugin verify-plugin'
    local flags='--log-format --verbose --quiet --help'
    local job_flags='--define --state-dir --plugin-path --max-job-size'
    COMPREPLY=()

    # bash splits --flag=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous in
    --state-dir | --plugin-path) _weir_offer_files -d; return ;;
    --alert-command) _weir_offer_files -c; return ;;
    --log-format) _weir_offer -W 'text json'; return ;;
    --format) _weir_offer -W 'avro csv json parquet protobuf'; return ;;
    -e | -D | --define | --max-job-size | --message | --metrics-listen | --alert-interval) return ;;
    --option | --columns | --seed) return ;;
    esac

    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && " $commands " == *" $word "* ]] && command=$word
    done

    if [[ $current == -* ]]; then
        case $command in
        run) flags+=" -e $job_flags --metrics-listen --alert-command --alert-interval" ;;
        check | explain | reset) flags+=" $job_flags" ;;
        status) flags+=' --watch --json' ;;
        schema) flags+=' --format --message --plugin-path' ;;
        plugins) flags+=' --json --plugin-path' ;;
        new-plugin) ;;
        verify-plugin) flags+=' --option --columns --seed --write' ;;
        *) flags+=' --version' ;;
        esac
        _weir_offer -W "$flags"
        return
    fi

    case $command in
    '') _weir_offer -W "$commands" ;;
    schema) _weir_offer_files -f ;;
    status | plugins) _weir_offer_files -d ;;
    new-plugin) [[ $previous != new-plugin ]] || _weir_offer -W 'format source sink function' ;;
    verify-plugin) _weir_offer_files -f -X '!*.json' -o plusdirs ;;
    *) _weir_offer_files -f -X '!*.sql' -o plusdirs ;;
    esac
}

complete -F _weir weir
