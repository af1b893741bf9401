#!/usr/bin/env bash
# Runs the Slurm command of docs/workflow.md on a Slurm of one node, and compares the results with a
# local run's: scripts/check-slurm.sh [SAMPLES.csv], by default on simulated samples. It needs two
# cores, and root or sudo.
table=${1:+$(realpath "$1")}
source "$(dirname "$0")/common.sh"

# The daemons get a network with only loopback, and end with the namespace however the check ends.
if [[ ! -v ADATA_IN_NAMESPACE ]]; then
  install_packages iproute2 mariadb-server munge samtools slurmctld slurmd slurmdbd snakemake
  build release adata
  as_root env ADATA_IN_NAMESPACE=1 \
    unshare --net --uts --pid --mount-proc --kill-child scripts/check-slurm.sh "$table"
  exit
fi
checkout=$PWD
work=$(mktemp -d)
trap '(($? == 0)) || tail "$work"/*.log || true; rm -rf "$work"' EXIT
cd "$work"
export USER=root SLURM_CONF=$work/slurm.conf PATH=$work:/usr/sbin:/usr/bin

await() { timeout 60 sh -c "until $1; do sleep 1; done" >await.log 2>&1; }

stage "Starting Slurm"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name if 127.0.0.1 is the only address.
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
AccountingStorageType=accounting_storage/slurmdbd
AccountingStoragePass=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
$(slurmd -C | grep NodeName) NodeAddr=127.0.0.1
PartitionName=main Nodes=ALL
END
install -m 600 /dev/stdin slurmdbd.conf <<END
DbdHost=localhost
AuthInfo=socket=$work/munge.socket
PidFile=$work/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
END
mungekey --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$work/munge.socket" \
  --pid-file munge.pid --seed-file munge.seed &>munged.log &
mkdir database
mariadb-install-db --no-defaults --datadir="$work/database" &>mariadb.log
mariadbd --no-defaults --datadir="$work/database" --socket="$work/mariadb.socket" --user=root \
  --bind-address=127.0.0.1 --skip-grant-tables &>mariadb.log &
await "test -S mariadb.socket"
slurmdbd -D &>slurmdbd.log &
await "sacctmgr -i add cluster check"
sacctmgr -i add account lab >/dev/null
sacctmgr -i add user root account=lab >/dev/null
slurmctld -D &>slurmctld.log &
slurmd -D &>slurmd.log &
await "sinfo | grep -w idle"

if [[ -z $table ]]; then
  table=samples.csv
  "$system_python" "$checkout/bench/make_velocyto_loom.py" a.loom 100 1000
  "$system_python" "$checkout/bench/make_velocyto_loom.py" "b c.loom" 200 1000
  "$system_python" "$checkout/bench/make_smf_reads.py" reads direct 100 1000
  printf '%s\n' sample,path,modality,fasta a,a.loom "b,b c.loom" fibers,reads.bam,direct,reads.fa >$table
fi
ln -s "$checkout/workflow" .
# Notes the cores that each job may use, and the value of --threads, which comes last.
cat >adata <<END
#!/bin/bash
[[ -z \$SLURM_JOB_ID ]] || echo "\$(nproc) \${*: -1}" >>$work/threads.log
exec "$checkout/build/release/adata" "\$@"
END
chmod +x adata

stage "Running the workflow with $(sinfo --version) and Snakemake $(snakemake --version)"
snakemake --snakefile workflow/Snakefile --cores 2 --config samples="$table" results=local &>local.log
command=$(sed -n '/^snakemake.*--jobs/,/[^\]$/{s/ACCOUNT/lab/;s/PARTITION/main/;p}' "$checkout/docs/workflow.md")
timeout 900 bash -c "${command/samples.csv/${table@Q}}" &>snakemake.log

stage "Checking the jobs and their results"
sacct --allocations --noheader --format JobName%30,Account,Partition,Timelimit,AllocCPUS,ReqMem,State |
  tee jobs.log
asked='(convert\S+ lab main 01:00:00 2 600M|(footprint|concat)\S+ lab main 01:00:00 2 1200M) COMPLETED'
count=$(find local/logs -type f | wc -l)
test "$(tr -s ' ' <jobs.log | grep -cE "$asked")" = "$count"
test "$(grep -cx '2 2' threads.log)" = "$count"
# Footprinted files record when and where they were made.
records='^Differs: uns/smftools/(created_by/time|history/|provenance/inputs/)'
while read -r file; do
  adata diff "local/$file" "results/$file" >diff.log || (($? == 1))
  if grep -Ev "$records|^The (files differ|content is the same)" diff.log; then exit 1; fi
  echo "The same: $file"
done < <(find local -name '*.h5ad' -printf '%P\n')
stage "Passed"
