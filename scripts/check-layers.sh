#!/usr/bin/env bash
# Checks the layout that docs/architecture.md describes: every include names a file of the checkout
# in the same or a lower layer, public headers include only each other, and no folder is crowded.
source "$(dirname "$0")/common.sh"

layers=(core runtime io model store formats provenance ops validate api numeric smf cli python)
declare -A rank public_layer
for i in "${!layers[@]}"; do rank[${layers[i]}]=$i; done
for header in bytes dtype error named shape summary; do public_layer[$header]=core; done
for header in ordered_queue process runtime task; do public_layer[$header]=runtime; done
for header in array dataset element held selection sparse values views; do public_layer[$header]=model; done

# The other public headers declare requests and results: plain data, for any layer above the model.
layer_of() {
  local name=${1#src/}
  name=${name#include/}
  if [[ $name != adata/* ]]; then
    layer=${name%%/*}
  else
    name=${name#adata/}
    layer=${public_layer[${name%.hpp}]:-store}
  fi
}

problems=0
complain() {
  echo "$*" >&2
  problems=1
}

while IFS='"' read -r place included _; do
  file=${place%%:*}
  layer_of "$file" && from=$layer
  layer_of "$included" && to=$layer
  if [[ ! -f include/$included && ! -f src/$included && ! -f $included ]]; then
    complain "$file includes $included, which does not exist"
  elif [[ $file == include/* && $included != adata/* ]]; then
    complain "$file is public, and $included is not"
  elif ((rank[$to] > rank[$from])) || [[ $from == numeric && $to != @(core|runtime|numeric) ]] ||
    [[ $from == @(cli|python) && $to != @($from|core) && $included != adata/* ]]; then
    complain "$file includes $included, but $from may not depend on $to"
  fi
done < <(grep -r --include='*.[ch]pp' '^#include "' include src cli python)

while read -r count folder; do
  ((count <= 16)) || complain "$folder has $count sources"
done < <(find src cli python -name '*.cpp' -printf '%h\n' | sort | uniq -c)
exit $problems
