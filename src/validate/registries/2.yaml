# What version 2 adds to version 1, or changes in it.
schema_version: "2"
description: Single-molecule footprinting. It has smftools' stages, and one for molecules at motifs.
extends: "1"

stages:
  raw:
    obs:
      Region_name:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: The name that the BED file gives the row's region.
      region_contig:
        dtype: category
        created_by: adata smf raw
        when: {column_layout: shared}
        notes: The sequence that the row's region is on.
      region_start:
        dtype: int
        created_by: adata smf raw
        when: {column_layout: shared}
        notes: The position of the region's first base, counted from 0. Add var.offset for a column's position.
    var:
      reference_position:
        dtype: int
        created_by: smftools.informatics.modkit_extract_to_adata
        when: {column_layout: side_by_side}
        notes: The column's position on its reference, counted from 0.
      reference_id:
        dtype: category
        created_by: smftools.informatics.modkit_extract_to_adata
        when: {column_layout: side_by_side}
        notes: The sequence that the column's position is on.
      offset:
        dtype: int
        created_by: adata smf raw
        when: {column_layout: shared}
        notes: Bases from the start of each row's own region.
    uns:
      regions:
        dtype: dataframe
        created_by: adata smf raw
        when: {column_layout: shared}
        notes: The place and sequence of each region, named as in obs.Reference.

  sites:
    command: adata smf sites
    obs:
      read:
        dtype: category
        created_by: adata smf sites
        notes: The molecule, which has a row for each site that it covers.
      site:
        dtype: category
        created_by: adata smf sites
        notes: The name in the BED file, or else the site's place.
      site_id:
        dtype: category
        created_by: adata smf sites
        notes: The same, followed by the place where several sites share a name. The tables name sites so.
      Sample:
        dtype: category
        created_by: adata smf sites
        notes: As in the raw stage.
      Barcode:
        dtype: category
        created_by: adata smf sites
        notes: As in the raw stage.
      HP:
        dtype: category
        created_by: adata smf sites
        required: false
        notes: The haplotype, which is missing for a read that has none.
      Strand:
        dtype: category
        created_by: adata smf sites
        notes: The strand of the reference that carries the calls, top or bottom, or both.
      motif_calls:
        dtype: int
        created_by: adata smf sites
        notes: The enzyme's sites in the motif at which the molecule has a call.
      patch_length:
        dtype: int
        created_by: adata smf sites
        notes: Bases between the nucleosomes on either side of the motif, or 0 if its middle is in one.
      state:
        dtype: category
        created_by: adata smf sites
        requires: [[obs.motif_calls]]
        notes: The likeliest of bound, open and nucleosome, or unknown with too few calls.
      bound_probability:
        dtype: float
        created_by: adata smf sites
        requires: [[obs.motif_calls]]
        notes: The probability that a factor covers the motif. NaN if the state is unknown.
      open_probability:
        dtype: float
        created_by: adata smf sites
        requires: [[obs.motif_calls]]
        notes: The same for a motif that nothing covers.
    var:
      offset:
        dtype: int
        created_by: adata smf sites
        notes: Bases from the motif's middle, along the motif's strand.
      depth:
        dtype: int
        created_by: adata smf sites
        notes: The rows that have a state at this offset.
      accessible:
        dtype: float
        created_by: adata smf sites
        requires: [[layers.hmm_state_calls]]
        notes: The share of those that are accessible.
      modified:
        dtype: float
        created_by: adata smf sites
        requires: [[X]]
        notes: The share of the calls at this offset that are modified.
    layers:
      hmm_state_calls:
        dtype: int
        created_by: adata smf sites
        requires: [[X]]
        notes: 1 where the molecule is accessible, 0 where it is protected, and -1 beyond its calls.
    uns:
      smftools:
        dtype: mapping
        created_by: adata smf sites
        notes: The provenance.
      site_occupancy:
        dtype: dataframe
        created_by: adata smf sites
        notes: A row for each site, with its occupancy and accessibility and their intervals.
      sample_occupancy:
        dtype: dataframe
        created_by: adata smf sites
        notes: The same for each site and sample.
      site_pairs:
        dtype: dataframe
        created_by: adata smf sites
        notes: Whether nearby sites are accessible, or bound, on the same molecules.
      site_differences:
        dtype: dataframe
        created_by: adata smf sites
        required: false
        notes: The tests between the two groups that were compared.
