/** How a team's radio is reached, and where its secrets are. */

/** Never the secret itself, so that a fleet file can be shared and recorded. Paths are as the reader resolved them. */
export type Secret = { readonly file: string } | { readonly env: string };

/** The key that each user of a machine has for real fleets that name none. `hosts` are those that need a copy. */
export interface OwnKey {
  readonly hosts: readonly string[];
}

export type RadioSettings = { readonly teamKey?: Secret | OwnKey } & (
  | { readonly kind: "dds" }
  | {
      readonly kind: "mqtt";
      readonly url: string;
      /** Paths of PEM files. */
      readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
      readonly username?: string | Secret;
      readonly password?: Secret;
    }
);
