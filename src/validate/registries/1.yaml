# What the AnnData of each footprinting stage holds. docs/validation.md describes this format.
# A released version never loses or tightens a key: such a change is a new file in this folder.
schema_version: "1"
description: Single-molecule footprinting, compatible with version 1 of smftools' schema.

external_inputs:
  obs.cigar: The read's alignment, not a column.
  obs.reference_column: The column that a setting names, Reference_strand by default.

stages:
  raw:
    command: adata smf raw
    step: load
    stage_requires: []
    obs:
      Experiment_name:
        dtype: category
        created_by: smftools.cli.load_adata
        notes: The same for every read of one run.
      Experiment_name_and_barcode:
        dtype: category
        created_by: smftools.cli.load_adata
        requires: [[obs.Experiment_name, obs.Barcode]]
        notes: The two joined by an underscore.
      Barcode:
        dtype: category
        created_by: smftools.informatics.modkit_extract_to_adata
        notes: From the BC tag, the read group or the file name.
      read_length:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: Bases in SEQ, soft clips included.
      mapped_length:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: Bases in M, = and X operations, which is not the span.
      reference_length:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: Length of the sequence that the read is aligned to.
      read_quality:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: Median Phred score; NaN without qualities.
      mapping_quality:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: MAPQ.
      reference_start:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: First aligned position, counted from 0.
      reference_end:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        notes: One past the last aligned position.
      read_length_to_reference_length_ratio:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        requires: [[obs.read_length, obs.reference_length]]
        notes: The quotient; NaN if the divisor is 0.
      mapped_length_to_reference_length_ratio:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        requires: [[obs.mapped_length, obs.reference_length]]
        notes: The quotient; NaN if the divisor is 0.
      mapped_length_to_read_length_ratio:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        requires: [[obs.mapped_length, obs.read_length]]
        notes: The quotient; NaN if the divisor is 0.
      Raw_modification_signal:
        dtype: float
        created_by: smftools.informatics.h5ad_functions.add_read_length_and_mapping_qc
        modified_by: [smftools.cli.load_adata]
        requires: [[X], [layers.raw_mods]]
        notes: Sum of the read's calls.
      pod5_origin:
        dtype: string
        created_by: smftools.informatics.h5ad_functions.annotate_pod5_origin
        requires: [[obs_names]]
        required: false
        notes: The signal file that held the read, where there was one.
      demux_type:
        dtype: category
        created_by: smftools.informatics.h5ad_functions.add_demux_type_annotation
        requires: [[obs_names]]
        notes: At how many ends the barcode was found.
      max_insertion_length:
        dtype: float
        created_by: smftools.cli.raw_adata._attach_obs_metadata
        requires: [[obs.cigar]]
        notes: Longest single I operation, or 0. Read QC tests it.
      max_deletion_length:
        dtype: float
        created_by: smftools.cli.raw_adata._attach_obs_metadata
        requires: [[obs.cigar]]
        notes: Longest single D operation, or 0. Read QC tests it.
      ct_event_count:
        dtype: int
        created_by: smftools.informatics.ragged_store.alignment_to_ragged_record
        requires: [[obs.cigar]]
        when: {smf_modality: deaminase}
        notes: Reference C read as T, which speaks for the top strand.
      ga_event_count:
        dtype: int
        created_by: smftools.informatics.ragged_store.alignment_to_ragged_record
        requires: [[obs.cigar]]
        when: {smf_modality: deaminase}
        notes: Reference G read as A, which speaks for the bottom strand.
      strand_segment_purity:
        dtype: float
        created_by: smftools.informatics.ragged_store.alignment_to_ragged_record
        requires: [[obs.ct_event_count, obs.ga_event_count]]
        when: {smf_modality: deaminase}
        notes: Share of events that agree with their side of the best cut in two. Noise lowers it; a clean chimera does not.
      strand_switch_position:
        dtype: int
        created_by: smftools.informatics.ragged_store.alignment_to_ragged_record
        requires: [[obs.ct_event_count, obs.ga_event_count]]
        when: {smf_modality: deaminase}
        notes: Where the best cut between opposite strands lies, or -1.
      Sample:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: The read group's alias or sample, else the barcode. Different files and barcodes are kept apart.
      Reference:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: The reference or region that the read belongs to.
      Strand:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: The strand that carries the calls, top or bottom, or both for a read such as PacBio's.
      Reference_strand:
        dtype: category
        created_by: adata smf raw
        requires: [[obs.Reference, obs.Strand]]
        required: false
        notes: The two joined. Every analysis runs within one value of it.
      Total_*_site_in_whole_read:
        dtype: int
        created_by: adata smf raw
        required: false
        notes: For GpC, CpG, C and A, the sites that have a call, inside the region or not.
      Modified_*_site_in_whole_read:
        dtype: int
        created_by: adata smf raw
        required: false
        notes: Those of them whose call is above 0.5.
      unsequenced_start:
        dtype: int
        created_by: adata smf raw
        required: false
        notes: Where the gap between mates, or the longest N of a CIGAR, begins, counted from 0.
      unsequenced_end:
        dtype: int
        created_by: adata smf raw
        required: false
        notes: One past its end. The two are equal where there is no gap.
      pair_state:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: One of single, proper_pair, singleton and discordant.
      Dataset:
        dtype: category
        created_by: adata smf raw
        when: {smf_modality: conversion}
        required: false
        notes: 5mC, 6mA or unconverted.
      both_strands:
        dtype: category
        created_by: adata smf raw
        when: {smf_modality: direct}
        required: false
        notes: The bases that have calls on the other strand too, as A has in PacBio reads.
    var:
      reference_position:
        dtype: int
        created_by: smftools.informatics.modkit_extract_to_adata
        notes: The column's position on its reference, counted from 0.
      reference_id:
        dtype: category
        created_by: smftools.informatics.modkit_extract_to_adata
        notes: The sequence that the column's position is on.
      Reference:
        dtype: category
        created_by: adata smf raw
        required: false
        notes: The block that the column is in, named as in obs.Reference.
      "*_site":
        dtype: bool
        created_by: adata smf raw
        required: false
        notes: Masks named {Reference_strand}_{type}_site.
    obsm:
      whole_read_calls:
        dtype: int
        created_by: adata smf raw
        required: false
        notes: Some reads' calls beyond their region, which hmm learns from.
    layers:
      raw_mods:
        dtype: float
        created_by: smftools.informatics.modkit_extract_to_adata
        notes: X as first loaded; NaN where there is no call.
    uns:
      smftools:
        dtype: mapping
        created_by: smftools.metadata.record_smftools_metadata
        notes: The file's provenance, and a snapshot of its schema.
      References:
        dtype: mapping
        created_by: adata smf raw
        required: false
        notes: The sequence of each block, as {Reference}_FASTA_sequence.
      called_bases:
        dtype: string
        created_by: adata smf raw
        required: false
        notes: A, C or AC, by what the reads have calls for.
      group_by:
        dtype: string
        created_by: adata smf raw
        required: false
        notes: The columns of obs that divide each sample, if a stage was given any.

  preprocess:
    command: adata smf preprocess
    stage_requires: [raw]
    obs:
      sequence__merged_cluster_id:
        dtype: category
        created_by: smftools.preprocessing.flag_duplicate_reads
        requires: [[layers.nan0_0minus1]]
        optional_inputs: [obs.demux_type]
        notes: Shared by copies of one molecule; -1 for reads that failed QC.
      deaminase_PCR_chimera:
        dtype: bool
        created_by: smftools.preprocessing.label_deaminase_pcr_chimeras
        requires: [[obs.ct_event_count, obs.ga_event_count, obs.strand_segment_purity]]
        when: {smf_modality: deaminase}
        notes: True where one part of a read shows the top strand and the rest the bottom. Such reads stay in the file.
      passes_read_qc:
        dtype: bool
        created_by: adata smf preprocess
        required: false
        notes: Length, quality, indels and chimeras.
      passes_modification_qc:
        dtype: bool
        created_by: adata smf preprocess
        required: false
        notes: Share of the read's own sites called, of its calls modified, and of other C unconverted.
      passes_qc:
        dtype: bool
        created_by: adata smf preprocess
        required: false
        notes: Both of the above.
      is_duplicate:
        dtype: bool
        created_by: adata smf preprocess
        required: false
        notes: A copy of a molecule whose best read is another.
      duplicate_cluster_size:
        dtype: int
        created_by: adata smf preprocess
        required: false
        notes: Reads that share the cluster id.
      passes_dedup:
        dtype: bool
        created_by: adata smf preprocess
        required: false
        notes: Passes QC and is no duplicate. Later stages use only these reads.
      Modified_*_site_count:
        dtype: int
        created_by: adata smf preprocess
        required: false
        notes: Per site type, the calls that are 1.
      Total_*_site_in_read:
        dtype: int
        created_by: adata smf preprocess
        required: false
        notes: Per site type, the sites that have a call.
      Fraction_*_site_modified:
        dtype: float
        created_by: adata smf preprocess
        required: false
        notes: The quotient of those two.
      Valid_*_site_in_read_vs_reference:
        dtype: float
        created_by: adata smf preprocess
        required: false
        notes: Per site type, the share of the reference's sites that have a call.
    var:
      "*_threshold":
        dtype: float
        created_by: adata smf preprocess
        when: {smf_modality: direct}
        required: false
        notes: Per reference strand, the fitted threshold at each position.
    obsm:
      X_pca:
        dtype: float
        created_by: adata smf preprocess
        required: false
        notes: The principal components that X_umap is made from.
      X_umap:
        dtype: float
        created_by: smftools.tools.calculate_umap
        requires: [[X]]
        notes: Two dimensions, fitted for each reference strand; NaN for reads left out.
    layers:
      nan0_0minus1:
        dtype: float
        also_accepts: [int8]
        created_by: smftools.preprocessing.binarize
        modified_by: [smftools.preprocessing.clean_NaN]
        requires: [[X]]
        notes: 1 modified, -1 unmodified, 0 no call.
      binarized_methylation:
        dtype: float
        created_by: adata smf preprocess
        requires: [[X]]
        when: {smf_modality: direct}
        required: false
        notes: 1, 0 or NaN from the probabilities in X.
    uns:
      duplicate_read_groups:
        dtype: mapping
        created_by: smftools.preprocessing.flag_duplicate_reads
        requires: [[obs.sequence__merged_cluster_id]]
        notes: Id, kept read and size of each cluster of two or more.

  spatial:
    command: adata smf spatial
    stage_requires: [raw, preprocess]
    obs:
      leiden:
        dtype: category
        created_by: smftools.tools.calculate_leiden
        requires: [[obsm.X_umap]]
        notes: Clusters of reads in the embedding's neighbour graph.
    obsm:
      X_umap:
        dtype: float
        created_by: smftools.tools.calculate_umap
        requires: [[X]]
        notes: As in preprocess.
    uns:
      positionwise_result:
        dtype: mapping
        created_by: smftools.tools.position_stats.compute_positionwise_statistics
        requires: [[X]]
        optional_inputs: [obs.reference_column]
        notes: Site-by-site statistics, by method, sample and reference strand.

  hmm:
    command: adata smf hmm
    stage_requires: [raw, preprocess, spatial]
    obs:
      hmm_activity:
        dtype: float
        created_by: adata smf hmm
        requires: [[layers.hmm_state_calls]]
        required: false
        notes: How hard the enzyme worked on the read; 1 is usual for its sample.
    layers:
      hmm_state_calls:
        dtype: int
        created_by: smftools.hmm.call_hmm_peaks
        requires: [[layers.nan0_0minus1]]
        notes: 1 accessible, 0 protected, -1 no call.
    uns:
      hmm_annotated:
        dtype: bool
        created_by: smftools.cli.hmm_adata
        requires: [[layers.hmm_state_calls]]
        notes: True once the hmm stage has run.
      hmm_features:
        dtype: dataframe
        created_by: adata smf hmm
        requires: [[layers.hmm_state_calls]]
        required: false
        notes: A row for each footprint or patch of each read, with its score.
      hmm_peaks:
        dtype: dataframe
        created_by: adata smf hmm
        required: false
        notes: Places where many reads have one kind of feature.
      hmm_models:
        dtype: dataframe
        created_by: adata smf hmm
        required: false
        notes: The model of each sample and reference strand.
      hmm_length_models:
        dtype: dataframe
        created_by: adata smf hmm
        required: false
        notes: A row for each model of lengths.
      hmm_lengths:
        dtype: dataframe
        created_by: adata smf hmm
        requires: [[uns.hmm_length_models]]
        required: false
        notes: The learned chance of each length, in either state.
      hmm_contexts:
        dtype: dataframe
        created_by: adata smf hmm
        requires: [[uns.hmm_length_models]]
        required: false
        notes: The learned chance of a modified call, by the five bases around it.
      hmm_neighbours:
        dtype: dataframe
        created_by: adata smf hmm
        requires: [[uns.hmm_length_models]]
        required: false
        notes: The learned effect of the calls just before a site.
