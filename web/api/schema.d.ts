// Generated from query-api/openapi.json by `npm run build`. Do not edit.

export interface paths {
    "/api/v1/accounts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the accounts. */
        get: operations["list_accounts"];
        put?: never;
        /** Add an admin, or a viewer of some sites. */
        post: operations["add_account"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/accounts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Change an account's role or password. */
        put: operations["change_account"];
        post?: never;
        /** Remove an account, and end its sessions. */
        delete: operations["remove_account"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This description. */
        get: operations["get_openapi"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Who is signed in. The error is `setup_needed` while there is no admin. */
        get: operations["get_session"];
        put?: never;
        /** Sign in. The session is a cookie. */
        post: operations["sign_in"];
        /** Sign out. */
        delete: operations["sign_out"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/session/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Change one's own password, which ends the account's other sessions. */
        put: operations["change_password"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/setup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create the first admin, and sign in. */
        post: operations["set_up"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/share": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What the share link's own token shows. */
        get: operations["get_own_share"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the sites that the caller may read. */
        get: operations["list_sites"];
        put?: never;
        /** Add a site. */
        post: operations["add_site"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One site. */
        get: operations["get_site"];
        put?: never;
        post?: never;
        /** Remove a site with its indexes, snapshots and share links. No replay brings it back. */
        delete: operations["remove_site"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/attention": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Visible, active time by height. */
        get: operations["get_attention"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/clicks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Clicks or pointer rests by their place on the page. */
        get: operations["get_clicks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/compare": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Compare two periods, variants or sources. */
        get: operations["get_comparison"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/elements": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Clicks by element. */
        get: operations["get_elements"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/heatmap.png": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A map as an image, to lay over a screenshot of the page at the band's reference width. */
        get: operations["get_heatmap_png"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/overlay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get a token that reads this site's maps for an hour, or until its opener signs out. */
        post: operations["open_overlay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/pages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The pages that had traffic. */
        get: operations["get_pages"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/rules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A site's rules. */
        get: operations["get_rules"];
        /** Replace a site's rules. `status` shows the rebuild, and answers are `stale` until it ends. */
        put: operations["set_rules"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/scroll": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The views that reached each height. */
        get: operations["get_scroll"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/shares": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a site's share links, oldest first. */
        get: operations["list_shares"];
        put?: never;
        /** Create a share link. */
        post: operations["create_share"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/shares/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a share link. */
        delete: operations["revoke_share"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/snapshots": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List snapshots, newest first. */
        get: operations["list_snapshots"];
        put?: never;
        /** Store a snapshot. It needs an admin, or the overlay that one opened. */
        post: operations["add_snapshot"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/snapshots/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A snapshot's bytes, as they were stored. */
        get: operations["get_snapshot"];
        put?: never;
        post?: never;
        /** Delete a snapshot. */
        delete: operations["delete_snapshot"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Live counts, lag, refused beacons and the progress of a rebuild. */
        get: operations["get_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/struggles": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The elements that give visitors the most trouble. */
        get: operations["get_struggles"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sites/{site}/summary": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Totals of one page, a wildcard, or without `url` the site. */
        get: operations["get_summary"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the API tokens, without their secrets. */
        get: operations["list_tokens"];
        put?: never;
        /** Create an API token. */
        post: operations["create_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tokens/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke an API token. */
        delete: operations["revoke_token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AccountChange: {
            admin: boolean;
            /** @description A new password, which ends the account's sessions. */
            password?: string | null;
            sites?: string[];
        };
        AccountInfo: {
            admin: boolean;
            created_at: components["schemas"]["Time"];
            /** @description Also its id in a path. */
            name: string;
            /** @description The sites that the account reads, unless it is an admin. */
            sites: string[];
        };
        AccountList: {
            accounts: components["schemas"]["AccountInfo"][];
        };
        AttentionMap: {
            /** @description `[y, milliseconds]`, summed over the views: one entry for each step from 0 to the last that had any. */
            attention: [
                number,
                number
            ][];
            /** Format: int32 */
            average_fold: number | null;
            meta: components["schemas"]["Meta"];
            /** Format: int32 */
            page_height: number | null;
            /**
             * Format: int32
             * @description The pixels between entries.
             */
            step: number;
            /** Format: int64 */
            views: number;
        };
        /**
         * @description Viewports under 640 px, under 1024 px, and wider.
         * @enum {string}
         */
        Band: "phone" | "tablet" | "desktop";
        BandTotals: components["schemas"]["Totals"] & {
            band: components["schemas"]["Band"];
        };
        /** Format: binary */
        Binary: string;
        /** @enum {string} */
        Breakdown: "day" | "band" | "variant" | "source";
        ClickMap: {
            /**
             * Format: int32
             * @description The side of a cell.
             */
            cell_pixels: number;
            /** @description `[x, y, count]`: a cell's centre in pixels from the page's top left, in reading order. */
            cells: [
                number,
                number,
                number
            ][];
            /** @description As `cells`, for elements that do not scroll: y is measured from the viewport's top. */
            fixed: [
                number,
                number,
                number
            ][];
            kind: components["schemas"]["PointKind"];
            meta: components["schemas"]["Meta"];
            /**
             * Format: int32
             * @description The average over the views that told theirs.
             */
            page_height: number | null;
            /**
             * Format: int32
             * @description The viewport width that x is scaled to.
             */
            reference_width: number;
            /**
             * Format: int64
             * @description The clicks that are left off every map, for passing one view's limit for one spot.
             */
            repeated: number;
            /**
             * Format: int64
             * @description The sum of the counts in `cells` and `fixed`.
             */
            total: number;
            /** Format: int64 */
            views: number;
        };
        /** @enum {string} */
        ClickPart: "all" | "loose";
        ComparedElement: {
            /**
             * Format: double
             * @description `rate2 - rate`.
             */
            difference: number;
            /** Format: double */
            high: number;
            key: string;
            /**
             * Format: double
             * @description The ends of the difference's interval.
             */
            low: number;
            /**
             * Format: double
             * @description The share of the first side's views that clicked it.
             */
            rate: number;
            /** Format: double */
            rate2: number;
            verdict: components["schemas"]["Verdict"];
            /** Format: int64 */
            views_clicked: number;
            /** Format: int64 */
            views_clicked2: number;
        };
        Comparison: {
            /**
             * Format: double
             * @description The chance that every interval of the table holds its true difference.
             */
            confidence: number;
            /** @description Those that differ first, and then the busiest. */
            elements: components["schemas"]["ComparedElement"][];
            first: components["schemas"]["Side"];
            /** @description Of the first side, but `partial` and `reduced` speak for both. */
            meta: components["schemas"]["Meta"];
            /** @description Some views may be on both sides, which hides differences. */
            overlap: boolean;
            second: components["schemas"]["Side"];
        };
        /**
         * Format: date
         * @description A day in the site's time zone.
         */
        Day: string;
        DayTotals: components["schemas"]["Totals"] & {
            day: components["schemas"]["Day"];
        };
        ElementRow: {
            /** @description `[column, row, count]` on 32 by 32 cells over its box. Empty without `grid`. */
            cells: [
                number,
                number,
                number
            ][];
            /** Format: int64 */
            clicks: number;
            /** Format: int64 */
            dead: number;
            /** Format: int64 */
            errors: number;
            /** @description It was always clicked while fixed to the viewport. */
            fixed: boolean;
            key: string;
            /** Format: int64 */
            rage: number;
            /**
             * Format: double
             * @description `clicks / views_seen`.
             */
            rate: number | null;
            /**
             * Format: int64
             * @description The views that clicked it at least once.
             */
            views_clicked: number;
            /**
             * Format: int64
             * @description The views that scrolled far enough to see it.
             */
            views_seen: number;
            /**
             * Format: int32
             * @description How far down the page it is clicked on average. Null if it is fixed or has no clicks.
             */
            y: number | null;
        };
        ElementTable: {
            /**
             * Format: int64
             * @description Every click: those of the rows, `loose` and `repeated` together.
             */
            clicks: number;
            /** @description The busiest first. Those past `limit` are pooled in a last row, whose key is `(other)`. */
            elements: components["schemas"]["ElementRow"][];
            /**
             * Format: int64
             * @description The clicks that name no element.
             */
            loose: number;
            meta: components["schemas"]["Meta"];
            /**
             * Format: int64
             * @description The clicks past one view's limit for one spot.
             */
            repeated: number;
            /** Format: int64 */
            views: number;
        };
        /** @enum {string} */
        Format: "json" | "csv";
        Lag: {
            /**
             * Format: int64
             * @description The records that wait to be folded, as far as known.
             */
            records: number;
            /** Format: int64 */
            seconds: number;
        };
        /**
         * @description Every kind of map.
         * @enum {string}
         */
        MapKind: "click" | "rage" | "dead" | "error" | "move" | "scroll" | "attention";
        Meta: {
            /**
             * Format: int64
             * @description The time since `as_of`.
             */
            age_seconds: number | null;
            as_of: null | components["schemas"]["Time"];
            band: null | components["schemas"]["Band"];
            /** @description The request named no band, so the map shows the one with the most views. */
            band_chosen: boolean;
            from: components["schemas"]["Day"];
            /** Format: int32 */
            generation: number;
            /** @description The key of the page that `url` means, or its wildcard. Null for the whole site. */
            page: string | null;
            /** @description The latest beacons may be missing. */
            partial: boolean;
            /** @description Some cells were made coarser, or elements or variants pooled as `(other)`. Totals are exact. */
            reduced: boolean;
            site: string;
            source: null | components["schemas"]["Source"];
            /** @description The site's rules or heatlog's fold have changed, and this answer is still by the old ones. */
            stale: boolean;
            timezone: string;
            to: components["schemas"]["Day"];
            variant: string | null;
        };
        NewAccount: {
            admin: boolean;
            name: string;
            password: string;
            sites?: string[];
        };
        NewShare: components["schemas"]["ShareInfo"] & {
            /** @description The secret. It is shown only now. */
            token: string;
        };
        NewSite: {
            hosts?: string[];
            /** @description The site's host name, such as `shop.example`. */
            name: string;
            /** @description An IANA name. The default is UTC. */
            timezone?: string | null;
        };
        NewToken: components["schemas"]["TokenInfo"] & {
            /** @description The secret. It is shown only now. */
            token: string;
        };
        /** @enum {string} */
        Order: "asc" | "desc";
        OverlayCredential: {
            expires_at: components["schemas"]["Time"];
            /** @description Only an admin's overlay adds snapshots. */
            may_snapshot: boolean;
            token: string;
        };
        PageList: {
            meta: components["schemas"]["Meta"];
            pages: components["schemas"]["PageRow"][];
            /** @description The number of pages before `limit` and `offset`. */
            total: number;
        };
        PageRow: components["schemas"]["Totals"] & {
            /**
             * Format: int32
             * @description How far a view scrolled on average, in pixels.
             */
            average_depth: number | null;
            /**
             * Format: double
             * @description The same as a share of the page's height, from 0 to 1.
             */
            depth_share: number | null;
            /** @description The page's key, which the `url` parameter takes. */
            page: string;
            /** @description An address that opens the page. */
            url: string;
        };
        PartitionProblem: {
            /** @description Only an admin is told the details, which may name hosts. */
            cause: string;
            /** Format: int32 */
            partition: number;
        };
        PasswordChange: {
            current: string;
            password: string;
        };
        /**
         * @description What a map of points shows. Rage, dead and error clicks are also clicks; a move is a place where the pointer rested.
         * @enum {string}
         */
        PointKind: "click" | "rage" | "dead" | "error" | "move";
        /** @description The body of every failure. */
        Problem: {
            /** @description A stable code, such as `invalid`, `unauthenticated`, `setup_needed` or `forbidden`. */
            error: string;
            message: string;
        };
        /** @description The progress of the generation that is to be served next, in records of the journal. */
        Rebuild: {
            /** Format: int64 */
            done: number;
            /** Format: int32 */
            generation: number;
            /** Format: int64 */
            total: number;
        };
        RefusalCount: {
            /** Format: int64 */
            count: number;
            /** @description The host of the page that sent them. Empty if unknown. */
            host: string;
            last_at: components["schemas"]["Time"];
            /** @description Such as `wrong_host`, `unknown_site`, `bot` or `malformed`. */
            reason: string;
        };
        ScrollMap: {
            /**
             * Format: int32
             * @description How far a view scrolled on average, in pixels.
             */
            average_depth: number | null;
            /**
             * Format: int32
             * @description The average viewport height: what is seen without scrolling.
             */
            average_fold: number | null;
            /**
             * Format: double
             * @description The same as a share of the page's height, from 0 to 1.
             */
            depth_share: number | null;
            meta: components["schemas"]["Meta"];
            /**
             * Format: int32
             * @description The average over the views that told theirs.
             */
            page_height: number | null;
            /**
             * @description `[y, views]`: so many views saw the pixels from this y down to the next entry's. It starts at 0 and falls to
             *     0 views. Each y is a multiple of 8.
             */
            reach: [
                number,
                number
            ][];
            /** Format: int64 */
            views: number;
        };
        Session: {
            admin: boolean;
            /** @description Send this as the `Heatlog-CSRF` header with every method but GET. */
            csrf: string;
            /** @description The session came from the demo's link, and has no account or password. */
            demo: boolean;
            name: string;
        };
        Setup: {
            name: string;
            password: string;
            /** @description From the link that `heatlog serve` printed. */
            token: string;
        };
        ShareInfo: {
            band: null | components["schemas"]["Band"];
            created_at: components["schemas"]["Time"];
            from: components["schemas"]["Day"];
            id: string;
            kind: components["schemas"]["MapKind"];
            label: string;
            site: string;
            source: null | components["schemas"]["Source"];
            to: components["schemas"]["Day"];
            /** @description The page's key, which the `url` parameter takes. */
            url: string;
            variant: string | null;
        };
        ShareList: {
            shares: components["schemas"]["ShareInfo"][];
        };
        ShareRequest: {
            band?: null | components["schemas"]["Band"];
            from?: null | components["schemas"]["Day"];
            kind?: null | components["schemas"]["MapKind"];
            label?: string | null;
            source?: null | components["schemas"]["Source"];
            to?: null | components["schemas"]["Day"];
            url: string;
            variant?: string | null;
        };
        Side: components["schemas"]["Totals"] & {
            /** Format: double */
            depth_share: number | null;
            from: components["schemas"]["Day"];
            source: null | components["schemas"]["Source"];
            to: components["schemas"]["Day"];
            variant: string | null;
        };
        SignIn: {
            name: string;
            password: string;
        } | {
            token: string;
        };
        SiteInfo: {
            /** @description The hosts that may send beacons, besides the name with and without `www.`. */
            hosts: string[];
            name: string;
            /** @description The zone that answers are in. A new one takes over when its rebuild ends. */
            timezone: string;
            today: components["schemas"]["Day"];
        };
        SiteList: {
            sites: components["schemas"]["SiteInfo"][];
        };
        /** @description The first four act on new beacons, at once. The others act on the whole history, through a rebuild. */
        SiteRules: {
            /**
             * Format: int32
             * @description A click is dead if the page took longer than this to react.
             */
            dead_millis: number;
            /**
             * Format: int32
             * @description A click caused an error if one followed within this time.
             */
            error_millis: number;
            exclude_elements: string[];
            exclude_paths: string[];
            /** @description Pages that match one of these, such as `/product/*`, become one page. */
            groups: string[];
            /** @description Hosts that may send beacons, besides the site's name with and without `www.`. */
            hosts: string[];
            /** @description Query parameters that do not tell pages apart. */
            ignore_parameters: string[];
            /** @description Query parameters to keep, besides the usual routing names. */
            keep_parameters: string[];
            /** @description Regular expressions for text that is never masked. */
            keep_patterns: string[];
            /** @description Regular expressions for further text to mask. */
            mask_patterns: string[];
            /**
             * Format: int32
             * @description A burst needs this many clicks to be rage.
             */
            rage_clicks: number;
            /**
             * Format: int32
             * @description The longest pause inside a burst.
             */
            rage_millis: number;
            /**
             * Format: int32
             * @description The longest step inside a burst.
             */
            rage_pixels: number;
            /**
             * Format: int32
             * @description One view's clicks on one spot are drawn up to this number. The rest are counted as repeated.
             */
            repeat_limit: number;
            /** @description An IANA name. */
            timezone: string;
        };
        SiteStatus: {
            /** @description Changes whenever the site's answers may have. */
            change: string;
            /** Format: int32 */
            generation: number;
            /** @description Of the whole installation. */
            lag: components["schemas"]["Lag"];
            last_beacon_at: null | components["schemas"]["Time"];
            /** @description As in an answer's `meta`. */
            partial: boolean;
            /** @description The partitions that are halted or have no processor. */
            problems: components["schemas"]["PartitionProblem"][];
            rebuild: null | components["schemas"]["Rebuild"];
            /** @description Why beacons were refused or ignored in the last week, the most frequent reason first. */
            refusals: components["schemas"]["RefusalCount"][];
            stale: boolean;
            /** Format: int64 */
            views_in_five_minutes: number;
        };
        SnapshotInfo: {
            band: components["schemas"]["Band"];
            bytes: number;
            day: components["schemas"]["Day"];
            /** Format: int32 */
            height: number;
            id: string;
            page: string;
            taken_at: components["schemas"]["Time"];
            url: string;
            variant: string;
            /**
             * Format: int32
             * @description The viewport's size when it was taken, as the overlay gave it.
             */
            width: number;
        };
        SnapshotList: {
            snapshots: components["schemas"]["SnapshotInfo"][];
        };
        /** @enum {string} */
        Sort: "views" | "clicks" | "rage" | "dead" | "errors" | "page";
        /**
         * @description The class of place that a view came from.
         * @enum {string}
         */
        Source: "unknown" | "direct" | "search" | "social" | "referral" | "email" | "paid" | "internal";
        SourceTotals: components["schemas"]["Totals"] & {
            source: components["schemas"]["Source"];
        };
        Struggle: {
            band: components["schemas"]["Band"];
            /**
             * Format: int64
             * @description The clicks of that kind or, for `buried`, the views that clicked.
             */
            count: number;
            /** @description Null for clicks that name no element. */
            element: string | null;
            kind: components["schemas"]["StruggleKind"];
            page: string;
            url: string;
            /**
             * Format: int64
             * @description The page's views in the band.
             */
            views: number;
            /**
             * Format: int64
             * @description Of those, the views that scrolled far enough to see the element.
             */
            views_seen: number;
        };
        /**
         * @description `buried` is an element that few views reach, and many of those click.
         * @enum {string}
         */
        StruggleKind: "rage" | "dead" | "error" | "buried";
        StruggleList: {
            meta: components["schemas"]["Meta"];
            /** @description The highest count first. */
            struggles: components["schemas"]["Struggle"][];
        };
        Summary: components["schemas"]["Totals"] & {
            /** @description Every band. */
            by_band: components["schemas"]["BandTotals"][];
            /** @description Every day of the range. */
            by_day: components["schemas"]["DayTotals"][];
            /** @description The busiest first. */
            by_source: components["schemas"]["SourceTotals"][];
            /** @description The busiest first. The variant "" is the views that had none. */
            by_variant: components["schemas"]["VariantTotals"][];
            meta: components["schemas"]["Meta"];
            /** @description An address that opens the page, or a wildcard's busiest page. Null for the whole site. */
            url: string | null;
        };
        /**
         * Format: date-time
         * @description An instant, in UTC.
         */
        Time: string;
        TokenInfo: {
            admin: boolean;
            created_at: components["schemas"]["Time"];
            id: string;
            name: string;
            /** @description The sites that the token reads, unless it is an admin's. */
            sites: string[];
        };
        TokenList: {
            tokens: components["schemas"]["TokenInfo"][];
        };
        TokenRequest: {
            admin: boolean;
            /** @description A reminder of what the token is for. */
            name: string;
            /** @description The sites that the token reads, unless it is an admin's. */
            sites?: string[];
        };
        Totals: {
            /**
             * Format: int64
             * @description Every click that no rule excludes. The maps show `clicks - repeated` of them.
             */
            clicks: number;
            /** Format: int64 */
            dead: number;
            /**
             * Format: int64
             * @description The clicks that a script error followed.
             */
            errors: number;
            /**
             * Format: int64
             * @description The clicks on excluded paths and elements.
             */
            excluded_clicks: number;
            /**
             * Format: int64
             * @description The views of excluded paths. Only a whole site has any.
             */
            excluded_views: number;
            /** Format: int64 */
            rage: number;
            /**
             * Format: int64
             * @description The clicks past one view's limit for one spot.
             */
            repeated: number;
            /** Format: int64 */
            views: number;
        };
        VariantTotals: components["schemas"]["Totals"] & {
            variant: string;
        };
        /**
         * @description How the second side stands to the first.
         * @enum {string}
         */
        Verdict: "higher" | "lower" | "unclear" | "small_sample";
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list_accounts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountList"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    add_account: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAccount"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    change_account: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AccountChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_account: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_openapi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, never>;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignIn"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sign_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    change_password: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordChange"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_up: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Setup"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_own_share: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ShareInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_sites: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteList"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    add_site: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSite"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_site: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_site: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_attention: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AttentionMap"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_clicks: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                kind?: components["schemas"]["PointKind"];
                /** @description `loose` takes only the points that name no element, to draw beside the grids of `elements`. */
                part?: components["schemas"]["ClickPart"];
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClickMap"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_comparison: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                from2?: components["schemas"]["Day"];
                to2?: components["schemas"]["Day"];
                variant2?: string;
                source2?: components["schemas"]["Source"];
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Comparison"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_elements: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description The kind of point to give cells for, and to sort by. */
                grid?: components["schemas"]["PointKind"];
                /** @description The default is the most. */
                limit?: number;
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ElementTable"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_heatmap_png: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                kind?: components["schemas"]["MapKind"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/png": components["schemas"]["Binary"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    open_overlay: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OverlayCredential"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_pages: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description Text that the page's key holds, in any case. */
                search?: string;
                sort?: components["schemas"]["Sort"];
                /** @description The default is the highest count first, and pages from A to Z. */
                order?: components["schemas"]["Order"];
                /** @description The default is 100. */
                limit?: number;
                offset?: number;
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PageList"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_rules: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteRules"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_rules: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SiteRules"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteRules"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_scroll: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScrollMap"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_shares: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ShareList"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_share: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ShareRequest"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewShare"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    revoke_share: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_snapshots: {
        parameters: {
            query?: {
                /** @description A page, or a wildcard. Without it, every page. */
                url?: string;
                band?: components["schemas"]["Band"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SnapshotList"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    add_snapshot: {
        parameters: {
            query: {
                url: string;
                /** @description The viewport's width, which picks the band. */
                width: number;
                height: number;
                variant?: string;
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": components["schemas"]["Binary"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SnapshotInfo"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_snapshot: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": components["schemas"]["Binary"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_snapshot: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_status: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SiteStatus"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_struggles: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description The default is 20. */
                limit?: number;
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StruggleList"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_summary: {
        parameters: {
            query?: {
                /** @description A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it. */
                url?: string;
                /** @description The first day. The default makes 30 days. */
                from?: components["schemas"]["Day"];
                /** @description The last day. The default is today. */
                to?: components["schemas"]["Day"];
                /** @description A viewport width, which picks the band. */
                width?: number;
                /** @description Without this or `width`, a map shows the band with the most views, and other answers cover all bands. */
                band?: components["schemas"]["Band"];
                /** @description An empty one picks the views that had no variant. */
                variant?: string;
                source?: components["schemas"]["Source"];
                /** @description `csv` gives the answer's table alone. */
                format?: components["schemas"]["Format"];
                /** @description The table that CSV gives. */
                by?: components["schemas"]["Breakdown"];
            };
            header?: never;
            path: {
                site: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Summary"];
                    "text/csv": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_tokens: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenList"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_token: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TokenRequest"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewToken"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    revoke_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
