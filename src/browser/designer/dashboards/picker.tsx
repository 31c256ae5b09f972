import { useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { getFirstSentence } from "../ui/page.tsx";

interface PickerProps {
  /** The name of the item type, such as "step". */
  itemName: string;
  options?: { id: string; description?: string }[];
  onPick(id: string): void;
}

export function Picker({ itemName, options, onPick }: PickerProps) {
  const [isOpen, setIsOpen] = useState(false);
  function selectOption(id: string): void {
    setIsOpen(false);
    onPick(id);
  }
  return (
    <>
      <Button icon="add" disabled={!options} onClick={() => setIsOpen(true)}>
        Add {itemName}
      </Button>
      {isOpen && (
        <Dialog isWide title={`Add a ${itemName}`} onClose={() => setIsOpen(false)}>
          <div class="picks">
            {options?.map(({ id, description = "" }) => (
              <button key={id} type="button" onClick={() => selectOption(id)}>
                <strong>{id}</strong> <span class="muted">{getFirstSentence(description)}</span>
              </button>
            ))}
          </div>
          <footer>
            <Button onClick={() => setIsOpen(false)}>Cancel</Button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
