# fish completion for weir

set -l after __fish_seen_subcommand_from
set -l first "not $after run check explain reset status schema plugins new-plugin verify-plugin"
set -l job "$after run check explain reset"
set -l folders '(__fish_complete_directories)'

complete -c weir -n "not $after schema" -f
complete -c weir -n $first -a run -d 'Run a job, or every job in a directory'
complete -c weir -n $first -a check -d 'Find mistakes in jobs'
complete -c weir -n $first -a explain -d "Draw a job's plan"
complete -c weir -n $first -a reset -d "Forget a stopped job's position"
complete -c weir -n $first -a status -d 'Show the jobs of a running directory'
complete -c weir -n $first -a schema -d 'Print a CREATE TABLE for a schema or a sample'
complete -c weir -n $first -a plugins -d 'List or describe plugins'
complete -c weir -n $first -a new-plugin -d 'Write a plugin to start from'
complete -c weir -n $first -a verify-plugin -d 'Check that a plugin keeps the rules'
complete -c weir -n $first -l version -d 'Show the version'

complete -c weir -l log-format -x -a 'text json' -d 'How to write the log'
complete -c weir -s v -l verbose -d 'Log more'
complete -c weir -s q -l quiet -d 'Log only warnings and errors'
complete -c weir -s h -l help -d 'Show the help'

complete -c weir -n $job -k -a '(__fish_complete_suffix .sql)'
complete -c weir -n $job -s D -l define -x -d 'Set a variable of the job: NAME=VALUE'
complete -c weir -n $job -l state-dir -x -a $folders -d 'Where jobs keep their position'
complete -c weir -n $job -l max-job-size -x -d 'The largest job file to read'
complete -c weir -n "$job schema plugins" -l plugin-path -x -a $folders -d 'Folders to search first'

complete -c weir -n "$after run" -s e -x -d 'Run this SQL'
complete -c weir -n "$after run" -l metrics-listen -x -d 'Serve metrics and health checks'
complete -c weir -n "$after run" -l alert-command -r -F -d 'The program to run for each alert'
complete -c weir -n "$after run" -l alert-interval -x -d 'The least time between like alerts'

complete -c weir -n "$after status plugins" -a $folders
complete -c weir -n "$after status plugins" -l json -d 'Answer in JSON'
complete -c weir -n "$after status" -l watch -d 'Keep the table live'

complete -c weir -n "$after schema" -l format -x -a 'avro csv json parquet protobuf' -d 'Its format'
complete -c weir -n "$after schema" -l message -x -d 'Which message of the schema to take'

complete -c weir -n "$after new-plugin" -a 'format source sink function'

complete -c weir -n "$after verify-plugin" -k -a '(__fish_complete_suffix .json)'
complete -c weir -n "$after verify-plugin" -l option -x -d 'An option for its tables: KEY=VALUE'
complete -c weir -n "$after verify-plugin" -l columns -x -d 'The columns of its tables'
complete -c weir -n "$after verify-plugin" -l seed -x -d 'Which random input to take'
complete -c weir -n "$after verify-plugin" -l write -d 'Let sinks write to where the options point'
