// The map's title, which opens a search for another page.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Question } from "../../api/maps.ts";
import { useLoad } from "../../api/useLoad.ts";
import { formatCount } from "../../render/format.ts";
import { useTyped } from "../overview/Pages.tsx";
import { filtersOf, linkTo, type Route } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Heading } from "../ui/Brand.tsx";
import { Icon } from "../ui/Icon.tsx";
import { closeMenuAround, Menu } from "../ui/Menu.tsx";
import { Answer } from "../ui/states.tsx";

interface Props {
  route: Route;
  question: Question;
}

const SHOWN = 8;

export function PagePicker({ name, ...list }: Props & { name: string }): JSX.Element {
  const [wasOpened, setWasOpened] = useState(false);
  return (
    <div class="row tight title">
      <a class="button plain" href={linkTo(filtersOf(list.route))}>
        <Icon name="back" />
        <span class="unseen">All pages</span>
      </a>
      <Heading title={name} />
      <Menu
        look="plain"
        onOpen={() => setWasOpened(true)}
        label={
          <>
            <Icon name="down" />
            <span class="unseen">Another page</span>
          </>
        }
      >
        {wasOpened && <PageSearch {...list} />}
      </Menu>
    </div>
  );
}

function PageSearch({ route, question: { site, from, to } }: Props): JSX.Element {
  const { api } = useVisit();
  const [text, setText] = useState("");
  const asked = { site, from, to, search: useTyped(text.trim()), limit: SHOWN };
  const list = useLoad(asked, () => api.get("sites/{site}/pages", asked));
  const mapOf = (url: string): string => linkTo({ ...filtersOf(route), kind: route.kind, band: route.band, url });
  return (
    <div class="stack page-list">
      <input
        type="search"
        aria-label="Search pages"
        placeholder="Search pages"
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div>
        <Answer of={list}>
          {({ pages }) =>
            pages.length === 0 ? (
              <p class="quiet">No page matches.</p>
            ) : (
              pages.map(({ page, views }) => (
                <a
                  key={page}
                  class="row name"
                  href={mapOf(page)}
                  onClick={(event) => closeMenuAround(event.currentTarget)}
                >
                  <span class="clipped">{page}</span>
                  <span class="quiet push">{formatCount(views)}</span>
                </a>
              ))
            )
          }
        </Answer>
      </div>
    </div>
  );
}
