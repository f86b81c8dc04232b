/** What a report opens with, above the rates: the nightly job's news. All of it is plain text. */
export interface Lead {
  title: string;
  sections: { heading: string; items: string[] }[];
}
